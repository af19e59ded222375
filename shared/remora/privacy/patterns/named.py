"""Secrets that are known by what stands around them: a name, a header, an address or a command."""

from remora.privacy.patterns import SecretPattern

NAME = (
    r"(?i:(?:pass(?:wor[dt]|wd|phrase)|[_-]pass|\bpass(?=:)|pwd(?!\W{1,6}?(?:[/~.]|[a-z]:))|\b_auth"
    r"|secret|token|credentials?|mot de passe|contraseña|senha|пароль"
    r"|(?:api|access|secret|private|auth|account|signing|encryption|license)[_ -]?key)(?:_base)?)"
)
NAME_CUES = ("pass", "pwd", "_auth", "secret", "token", "credential", "key", "contraseña", "senha", "пароль")
# Values that stand for a secret without being one.
REFERENCE = r"(?![$<%{*\[]|env://|file://|\.\.\.)"
# Values get aligned with spaces and tabs, and a web page pastes no-break spaces.
GAP = r"[^\S\n]{0,40}+"
# Random enough that a name nearby is proof: both cases, and digits in two places. A hash has one case.
RANDOM = (
    r"(?<![A-Za-z0-9])(?=[\w+/-]{0,40}[a-z])(?=[\w+/-]{0,40}[A-Z])(?=[\w+/-]{0,40}?\d[A-Za-z]{1,40}+\d)"
    r"(?P<secret>[A-Za-z0-9+]{12}[A-Za-z0-9+/_%=-]{4,4096}+)(?![(\[]|\.\w)"
)
PASSWORD = r"(?i:pass(?:word|wd|phrase))"
# What code and prose say of a password. Any other word in the place of its value is taken for the value.
SAID_OF_A_PASSWORD = (
    r"\w{0,20}(?:ed|ing|ly|[ai]ble|ive|ory|ful|less)|[\w-]{0,40}(?:pass|pwd|secret|hash|credential)[\w-]{0,40}"
    r"|string|number|boolean|object|symbol|unknown|varchar|character|binary|optional|default|example|placeholder|xxx+"
    r"|(?:in)?correct|invalid|(?:in)?secure|(?:un)?safe|strong|simple|complex|random|unique|common|public|private"
    r"|hidden|written|chosen|gone|forgotten|broken|stolen|absent|present|different|identical|plaintext|cleartext"
    r"|current|temporary|necessary|permanent|dynamic|static|enough|elsewhere|somewhere|inside|longer|shorter|mismatch"
    r"|options?|arguments?|parameters?|switch|prompts?|instead"
)
# A password need not mix letters and digits: a word, a number, several words, or letters and signs.
PLAIN = (
    rf"(?!(?i:{SAID_OF_A_PASSWORD})\b(?![@#$%^*-]))"
    r"""(?P<secret>[A-Za-z]{1,64}+[!@#$%^*][^\s"'`,;()]{3,64}(?<!\.)|[A-Za-z]{6,64}+!"""
    r"|[a-z]{2,20}+(?:-[a-z]{2,20}+){2,9}+|[a-z]{6,64}+|\d{4,64}+)"
)

PATTERNS = (
    SecretPattern(
        "webhook",
        ("hooks.slack.com", "/api/webhooks/"),
        r"(?:hooks\.slack\.com/services/|discord(?:app)?\.com/api/webhooks/)(?P<secret>[A-Za-z0-9/_-]{20,})",
        "https://hooks.slack.com/services/§T0001/B0002/Zx8Kq2Lm9Np4Rs7T",
    ),
    SecretPattern(
        "password",
        ("://",),
        r"://[^\s:/@]{0,128}+:" + REFERENCE + r"(?P<secret>[^\s/]{1,256}|(?!\d*/)[\w+/=-]{1,256}+)@(?=[\w\[])",
        "postgresql://shop:§hunter@2@db.example.com/shop",
    ),
    SecretPattern(
        "token",
        ("://",),
        r"https?://(?P<secret>[A-Za-z0-9_-]{20,256})@",
        "https://§Zx8Kq2Lm9Np4Rs7Tv1Wy@git.example.com/shop",
    ),
    SecretPattern(
        "token",
        ("bearer ", "authorization"),
        r"(?i:authorization[\"']?\s{0,3}[:=]\s{0,3}[\"']?(?:bearer|basic|token) "
        r"|bearer (?=[\w.~+/-]{0,40}\d))" + r"(?P<secret>(?![a-z]{1,19}\b)[A-Za-z0-9._~+/-]{8,}=*)",
        "Authorization: Basic §c2hvcDpodW50ZXIy",
    ),
    SecretPattern(
        "password",
        ("pass", "pwd"),
        # A connection string, a query, or XML.
        rf"(?:(?:(?<=[?&])|(?<=\w;))(?i:password|pwd)=|<password>(?=[^\s<]{{4,200}}</)){REFERENCE}"
        r"""(?P<secret>(?![\w.]{1,80}[(\[])[^\s;&<"'`]{4,200}+)""",
        "Server=db;Uid=shop;Pwd=§swordfish;",
    ),
    SecretPattern(
        "secret",
        NAME_CUES,
        NAME
        + rf"""\\?["']?\]?(?::\ ?str(?:ing)?)?{GAP}(?:=>|:=|[:=：]){GAP}\\?(?P<quote>["'])"""
        + REFERENCE
        + r"""(?P<secret>(?![A-Z]+(?:_[A-Z]+)+["'])[^\s"'\\]{6,512})\\?(?P=quote)""",
        'db_password = "§hunter2!"',
    ),
    SecretPattern(
        "secret",
        ("pass", "identified by"),
        rf"""(?:(?i:pass(?:word|phrase))["']?{GAP}={GAP}|(?:PASSWORD|(?i:with password|identified by))\ (?='))"""
        + r"""(?P<quote>["'])"""
        + REFERENCE
        + r"""(?P<secret>[^\n"']{4,200})(?P=quote)""",
        "passphrase='§correct horse battery'",
    ),
    SecretPattern(
        "secret",
        NAME_CUES,
        # An environment variable or a flag: whatever follows is the value, unless it is code.
        r"(?:(?:PASSWORD|PASSWD|_PASS|_PWD|SECRET|TOKEN|(?:API|ACCESS|SECRET|PRIVATE)_?KEY)="
        r"|--(?:password|token|api-key|secret)=)"
        + REFERENCE
        + r"""(?P<secret>(?![\w.]{1,80}[(\[]|None\b|[A-Z_]+\b)[^\s"'`]{4,512}+)""",
        "export DB_PASSWORD=§swordfish",
    ),
    SecretPattern(
        "secret",
        NAME_CUES,
        # Unquoted, it is taken for code or prose unless it mixes letters and digits.
        NAME
        + rf"(?:(?:\*\*)?{GAP}[:=：是为](?:\*\*)?{GAP}|(?<=[Pp]assword)(?:\ was\ |\ to\ |[\ >])"
        + r"|(?:(?<=--token)|(?<=--secret)|(?<=(?i:api[\ -]key)))\ "
        + r"|(?:\ (?:for|of|to)(?:\ [\w.-]{1,30}){1,3}?)?\ is:?\ )[`\"']?"
        + REFERENCE
        + r"(?P<secret>(?=[^\s,;]{0,80}\d)(?=[^\s,;]{0,80}[A-Za-z])(?![\u3000-\ud7ff])"
        + r"(?![\w.]{1,80}(?:[(\[]|<\w)|[A-Za-z_]\w{0,40}\.[a-z_]"
        + r"|(?i:(?:sha|base|u?int|argon|utf|bytes)-?\d+\w{0,2}\b))"
        + r"""[^\s"'`,;()，。；]{6,511}[^\s"'`,;().，。；])""",
        "the admin password is §hunter2x.",
    ),
    SecretPattern(
        "password",
        ("pass",),
        # In YAML the value ends its line; in code a comma or a semicolon would follow.
        rf"{PASSWORD}(?:\*\*)?[:：](?:\*\*)?{GAP}`?{PLAIN}(?=`|\.\s|\.?[^\S\n]{{0,40}}+(?:\#|\n|\Z))",
        "POSTGRES_PASSWORD: §swordfish",
    ),
    SecretPattern(
        "password",
        ("pass", "login "),
        # An argument in code would be followed by a comma or a bracket.
        rf"(?:{PASSWORD}=|--password\ |login\ \S{{1,64}}\s{{1,40}}password\ ){PLAIN}(?![^\s\"'`])",
        "spring.datasource.password=§swordfish",
    ),
    SecretPattern(
        "password",
        ("pass",),
        rf"{PASSWORD}(?:\ (?:for|of|to)(?:\ [\w.-]{{1,30}}){{1,3}}?)?\ is:?\ [`\"']?{PLAIN}"
        r"""(?=[`"']|[.,;]?(?:\n|\Z)|[.,;]\ |\ and\ )""",
        "my password is §swordfish, in case you need it",
    ),
    SecretPattern(
        "secret",
        NAME_CUES,
        rf"(?:{NAME}(?:[A-Z0-9_]{{1,20}}+)?|(?i:key-data|\b(?:the|this|my|new)\ key(?::|\ is)))"
        rf"\W{{1,12}}?(?:value:\W{{1,3}}?)?{RANDOM}",
        "define('DB_PASSWORD_2', '§Zx8Kq2Lm9Np4Rs7Tv');",
    ),
    SecretPattern(
        "secret",
        ("key",),
        r"(?<!CACHE)(?<!PUBLIC)(?<!PUB)(?<!IDEMPOTENCY)"
        rf"""_KEY["']?{GAP}[:=]{GAP}["']?(?:base64:)?"""
        r"(?P<secret>(?=[\w+/-]{0,40}?\d[A-Za-z]{1,40}+\d)(?=[\w-]{0,12}[A-Za-z0-9+/]{8})[\w+/=-]{16,512}+)(?![(\[])",
        "MAILGUN_KEY=§key-3ax6xnjp29jd6fds4gc373sg",
    ),
    SecretPattern(
        "token",
        ("sig=", "signature=", "key", '"auth"'),
        r"""(?:[?&](?:sig|key|X-Amz-Signature)=|"auth":\ ?")(?P<secret>(?=[\w%+/-]{0,40}\d)[A-Za-z0-9%+/=]{16,512}+)""",
        "https://files.example.com/a?sv=1&sig=§Zx8Kq2Lm9Np4Rs7Tv%3D",
    ),
    SecretPattern(
        "cookie",
        ("cookie:",),
        r"""(?i:cookie):\ (?P<secret>(?=[^\n"']{0,200}?=[\w%.-]{16})"""
        r"""[\w.-]{1,64}+=[^\s"'`]++(?:(?<=;)\ [^\s"'`]++)*+)""",
        "Cookie: §theme=dark; session=Zx8Kq2Lm9Np4Rs7Tv",
    ),
    SecretPattern(
        "password",
        ("密码", "密碼", "密钥", "令牌", "パスワード", "비밀번호"),
        r"(?:密码|密碼|密钥|令牌|パスワード|비밀번호)"
        r"(?:\s?[:：]\s?(?=[a-z]{6})|(?:\s?(?:[是为は는:：=]{1,2}|改[成为]了?)\s?|\ )"
        r"(?=[!-~]{0,80}\d))(?!(?i:string|bcrypt|argon2|sha-?\d|base64))(?P<secret>[!-~]{6,200})",
        "数据库密码是§hunter2x。",
    ),
    SecretPattern(
        "password",
        ("curl ", "mysql", "pass", "login ", "redis-cli"),
        r"(?:curl [^\n]{0,200}?(?:-u|--user) [\"']?[\w.@-]{1,64}:|mysql\w{0,8} [^\n]{0,200}?(?<= )-p"
        r"|sshpass -p ?|docker login [^\n;&|]{0,200}?(?<= )-p |redis-cli [^\n;&|]{0,200}?(?<= )-a )[\"']?"
        + REFERENCE
        + r"""(?P<secret>[^\s"']{4,200})""",
        "curl -u shop:§swordfish https://example.com",
    ),
)
