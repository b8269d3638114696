"""Secrets known by their own form, or by their place in an address, a header or a statement."""

from __future__ import annotations

from knowledge_graph.runtime.text import secret_patterns
from knowledge_graph.runtime.text.secret_patterns import WORD
from knowledge_graph.runtime.text.secret_values import GUESS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from knowledge_graph.runtime.text.secret_patterns import Form
    from knowledge_graph.runtime.text.secret_values import Span

# A word also starts after an escape that is written out: `\n`, `\e[31m` or `%3D`.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nt]|\dm)|(?<=%3D|%20))"

_FORMATS: tuple[Form, ...] = (
    (
        "private key",
        ("private key",),
        r"-----BEGIN [A-Z0-9 ]{0,24}PRIVATE KEY[A-Z ]{0,8}-----"
        r"(?P<secret>(?:[^-]|-(?!----))++)(?:-----END [A-Z0-9 ]{1,44}-----)?",
    ),
    (
        "AWS key",
        ("akia", "asia", "abia", "acca"),
        _START + r"(?P<secret>(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16})(?![A-Z0-9])",
    ),
    (
        "access token",
        ("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "npm_", "hf_"),
        _START + r"(?P<secret>(?:gh[pousr]|npm|hf)_[A-Za-z0-9]{30,}+)",
    ),
    (
        "access token",
        ("github_pat_", "glpat-", "xox", "xapp-", "pypi-age"),
        _START + r"(?P<secret>(?:github_pat_|glpat-|xox[a-z]-|xapp-|pypi-AgE)[A-Za-z0-9_-]{18,}+)",
    ),
    (
        "API key",
        ("sk-", "k_live_", "k_test_", "whsec_", "aiza", "ya29."),
        _START
        + r"(?P<secret>(?:sk-(?=[a-zA-Z_-]{0,60}+\d)|[sr]k_(?:live|test)_|whsec_|AIza|ya29\.)"
        r"[A-Za-z0-9_-]{20,}+)",
    ),
    (
        "JSON web token",
        ("eyj",),
        r"(?a)(?<![\w-])(?P<secret>eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]*+)",
    ),
    (
        "webhook",
        ("hooks.", "/webhook"),
        r"(?:hooks\.(?:slack|zapier)\.com/[a-z]{1,12}|discord(?:app)?\.com/api/webhooks"
        r"|office\.com/webhook(?:b2)?)/(?P<secret>[\w/@-]{20,}+)",
    ),
    ("access token", (":aa",), r"(?<!\d)\d{8,10}:(?P<secret>AA[\w-]{30,}+)"),  # Telegram
    (
        "API key",
        tuple(f"-us{digit}" for digit in range(1, 10)),
        _START + r"(?P<secret>[0-9a-f]{32}-us\d\d?)\b",
    ),  # Mailchimp
    (
        "password hash",
        ("$2a$", "$2b$", "$2y$", "$apr1$", "$1$", "$5$", "$6$", "$y$", "$argon2"),
        r"\$(?:2[aby]|apr1|[156y]|argon2i?d?)\$(?=\w)(?P<secret>[\w./+=,$]{20,}+)",
    ),
)

# These are known by what stands around them, so the value must not be a placeholder.
_PLACES: tuple[Form, ...] = (
    (
        "password in a URL",
        ("://", ":\\/\\/"),
        r":(?://|\\/\\/)[^\s:/]*+:(?P<secret>(?:[^\s/@]++(?=@)|@(?=[^\s/@]++@))++)@",
    ),
    # A slash that was not escaped is what makes the address fail, and so appear in an error.
    ("password in a URL", ("://",), r"://\w++:(?!\d++[/?#])(?P<password>[^\s@:]{6,64}+)@\w"),
    ("password in a URL", ("%2f%2f",), r"(?i)%2F%2F[\w.-]++%3A(?P<secret>[\w%.~-]{3,128}?)%40"),
    (GUESS, (":5432", ":3306", ":6379"), r"\w:(?P<password>[^\s:@/]{6,64}+)@[\w.-]++:\d"),
    (GUESS, ("%3d",), r"(?i)(?:token|key|secret|password)%3D(?P<password>[\w.~-]++)"),
    (GUESS, ("code=", "appid=", "ticket="), r"[?&](?:code|appid|ticket)=(?P<key>[\w.~%-]++)"),
    (
        GUESS,
        ("hook/", "hooks/", "/reset", "/invite", "infura.io", "alchemy.com", "hc-ping."),
        r"(?:hooks?|/reset[\w-]{0,9}+|/invites?|(?:infura\.io|alchemy\.com)/v\d|hc-ping\.com)"
        r"/(?P<key>[\w-]{20,}+)(?![./])",
    ),
    ("password", (":5432:", ":*:"), r":(?:5432|\*):[\w*-]++:[\w-]++:(?P<secret>\S++)"),  # .pgpass
    ("key in a URL", ("://",), r"://(?P<key>[\w.~%-]{16,}+)[:@]"),
    ("password in a URL", ("@tcp(", "@unix("), r"\w:(?P<secret>[^\s:]{1,128}?)@(?:tcp|unix)\("),
    (
        "authorization header",
        ("authorization",),
        r"""(?ai)authorization\\?["']?\]?(?: ?(?:=>|[:=,]) ?\[?| (?=["']))\\?["']?"""
        r"(?:(?:basic|bearer|token) "
        r"(?P<secret>[\w.~+/=:|-]{8,}+)|(?:[\w-]{1,20}+ )?(?P<key>[\w.~+/=:|-]{16,}+))",
    ),
    (
        "authorization header",
        ("bearer ",),
        r"(?ai)bearer (?=[a-z_.-]{0,40}+\d)(?P<secret>[\w.~+/=|-]{8,}+)",
    ),
    (GUESS, ("basic ",), r"\bBasic (?=[A-Za-z]{0,40}+[\d=])(?P<secret>[A-Za-z0-9+/]{12,}+=*+)"),
    (GUESS, ("digest ",), r"""\bresponse=\\?["'](?P<key>\w++)"""),
    (GUESS, ("signature",), r"(?i)signature[\w-]{0,8}+: (?:sha\d{1,3}|v\d)=(?P<key>\w++)"),
    (
        "cookie",
        ("cookie",),
        r"""(?i)cookies?\\?["']?(?:[:=] ?| (?=["']))\\?["']?"""
        r"""(?P<secret>[\w.-]{1,64}+=[^\n"'`]{8,}+)""",
    ),
    (
        "password",
        ("identified ", "password '"),
        r"(?i)(?:identified (?:with \w{1,40}+ )?by|(?:with|encrypted|login|(?:user|role) \S{1,64}+)"
        r""" password) (?=["'])""" + WORD,
    ),
    ("password", ("identified by ",), r"IDENTIFIED BY (?P<password>[\w#$!@]++)"),
    ("password", ("set password for",), r"(?i)set password for \S{1,80}+ = (?:password\()?" + WORD),
    (
        "password",
        ("enable secret", "password 0", "password 7", "snmp-server", "requirepass", "masterauth"),
        r"(?m)(?:enable secret(?: \d)?(?= \S++\r?$)|password [07]|snmp-server community"
        r"|^requirepass|--requirepass|^masterauth) " + WORD,
    ),
    # A plain word is a password only where code and prose could not have put it.
    (
        GUESS,
        ("_password: ",),
        r"(?mi)_password: (?!string|boolean|required|optional|\w{0,32}password)"
        r"(?P<secret>(?-i:[a-z]{6,}+))\r?$",
    ),
    (GUESS, ("_password ",), r"\b(?:ENV|setx?|setenv)(?: -\w{1,3}+)? \w{1,48}_PASSWORD " + WORD),
    (GUESS, ("_password(", "setpassword("), r"""set_?[pP]assword\((?=["'])""" + WORD),
    (GUESS, ("my password is ",), r"(?m)[mM]y password is (?P<secret>[^\s.]{6,}+)\.?$"),
    (
        GUESS,
        ("mnemonic", "seed phrase"),
        r"""(?i)(?:mnemonic|seed phrase)["']? ?[:=] ?["']?"""
        r"(?P<secret>(?:[a-z]{3,8}+ ){11,23}\w++)",
    ),
    ("password", ("login ",), r"\bmachine \S++\s++login \S++\s++password " + WORD),
    (
        "password",
        ("password",),
        r"""(?i)password (?:(?:for|of) [^\n.]{1,40}? )?(?:is|was):? (?=["'][^\s"']++["'])""" + WORD,
    ),
    (
        "password",
        ("auth=(", "auth(", "credential("),
        r"""(?:auth=|Auth|Credential)\(["'][^\n"']*+["'], ?(?=["'])""" + WORD,
    ),
)


def find(text: str, lowered: str) -> Iterator[Span]:
    yield from secret_patterns.find(text, lowered, _FORMATS, is_format=True)
    yield from secret_patterns.find(text, lowered, _PLACES)
