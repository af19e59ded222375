"""Private keys, which span lines."""

from remora.privacy.patterns import SecretPattern

PATTERNS = (
    SecretPattern(
        "private key",
        ("-----begin ",),
        r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
        r"(?:(?:\s|\\[nr]|>)*+(?:[A-Za-z0-9+/=]{16,}+|(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]*+))++"
        r"(?:[A-Za-z0-9+/=\s\\>]{0,64}-----END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----)?",
        "§-----BEGIN RSA PRIVATE KEY-----\nMIIEowIBAAKCAQEA0Z3VS5JJ\ncds3==\n-----END RSA PRIVATE KEY-----",
    ),
    SecretPattern(
        "private key",
        ("private-lines:",),
        r"Private-Lines: \d{1,3}\s{1,2}(?P<secret>[A-Za-z0-9+/=]{16,}+(?:\r?\n[A-Za-z0-9+/=]++(?![^\r\n]))*+)",
        "Private-Lines: 2\n§AAAAIZx8Kq2Lm9Np4Rs7Tv1Wy\ncds3==",
    ),
)
