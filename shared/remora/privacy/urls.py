"""Credentials in the addresses that users configure. People leave the signs in a password unescaped."""

import re

HIDDEN = "********"
# Up to the last @. A port with a path and a query is no password.
IN_AUTHORITY = re.compile(r"(?<=://)([^:/]*):(?!\d+/\w*\?\w+=)(.*)@", re.DOTALL)
# Up to an & that starts another parameter.
PASSWORD_PARAMETER = re.compile(r"(?<=[?&])(\w*password)=(.*?)(?:&(?=\w+=)|\Z)", re.IGNORECASE | re.DOTALL)
FROM_SECRET_PARAMETER_ON = re.compile(r"([?&][\w-]*(?:password|key|token|secret)=).*", re.IGNORECASE | re.DOTALL)


def without_passwords(url: str) -> str:
    """The rest of the address, which still serves to connect."""
    return IN_AUTHORITY.sub(r"\1@", PASSWORD_PARAMETER.sub("", url.strip())).rstrip("?&")


def masked(url: str) -> str:
    """The address as it may be shown. Whatever follows a secret in the query may be a part of it."""
    return IN_AUTHORITY.sub(rf"\1:{HIDDEN}@", FROM_SECRET_PARAMETER_ON.sub(rf"\1{HIDDEN}", url))
