"""Secrets known by their own form, or by their place in an address, a header or a statement."""

from __future__ import annotations

from knowledge_graph.runtime.text import secret_patterns, secret_values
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

# What vendors start their keys with. What follows must be made by a machine.
_PREFIXES = (
    *("SG.", "dop_v1_", "doo_v1_", "dor_v1_", "hvs.", "hvb.", "hvr.", "dckr_pat_", "dckr_oat_"),
    *("glrt-", "gldt-", "glptt-", "glcbt-", "glsa_", "glc_", "shpat_", "shpss_", "shpca_"),
    *("shppa_", "sq0atp-", "sq0csp-", "xkeysib-", "dapi", "dp.pt.", "dp.st.", "lin_api_"),
    *("PMAK-", "NRAK-", "pul-", "rubygems_", "sntrys_", "sntryu_", "sbp_", "sb_secret_"),
    *("pscale_", "tskey-", "gsk_", "xai-", "pplx-", "r8_", "ATATT", "ATBB", "AKCp", "GOCSPX-"),
    *("AGE-SECRET-KEY-", "ops_eyJ", "figd_", "nfp_", "ntn_", "fo1_", "fm2_", "LTAI", "dt0c01."),
    *("key-", "shpua_", "glft-", "glimt-", "gloas-", "glagent-", "glsoat-", "lin_oauth_"),
    *("nvapi-", "pcsk_", "lsv2_", "vcp_", "rnd_"),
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
        r"(?m)(?:enable secret(?: \d)?|password [07]|snmp-server community|^requirepass"
        r"|--requirepass|^masterauth) " + WORD,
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

_LONG_WORD = r"(?a)(?<![\w+/-])[\w+/-]{20,}+(?:[.~][\w+/-]{6,}+)*+=*+"
# Random, and public: digests, public keys, inline files, compiled names and the ids of requests.
_PUBLIC_STARTS = ("sha1-", "sha256-", "sha384-", "sha512-", "AAAA", "_Z", "__Z", "_R", "pk_")
_PUBLIC_IDS = ("toolu_", "call_", "msg_", "req_", "resp_", "chatcmpl-", "tmp", "test_")
_PUBLIC_LEADS = ("base64,", "h1:", "sha256:", "sha256=", "md5:", "integrity", "checksum", "hash")


def find(text: str, lowered: str) -> Iterator[Span]:
    yield from secret_patterns.find(text, lowered, _FORMATS, is_format=True)
    yield from secret_patterns.find(text, lowered, _PLACES)
    if _has_long_run(text):
        yield from _long_words(text, lowered)


def _has_long_run(text: str) -> bool:
    """Whether twelve letters and digits stand together that are not just one word."""
    runs = {run for run in secret_values.shape(text).split() if len(run) >= 12}
    return any(("0" in run and run.strip("0")) or run.count("aA") * 6 > len(run) for run in runs)


def _long_words(text: str, lowered: str) -> Iterator[Span]:
    import re

    for match in re.finditer(_LONG_WORD, text):
        word, (start, end) = match[0], match.span()
        lead = lowered[max(0, start - 16) : start]
        head = _vendor_head(text, start)
        if head and secret_values.is_key(text[head:end]):
            yield start, end, "access token"
        elif not any(each in lead for each in _PUBLIC_LEADS) and _may_be_key(word, lead):
            yield start, end, GUESS


def _vendor_head(text: str, start: int) -> int:
    """Where the key starts after a vendor's prefix, which begins at `start` or ends with a dot."""
    for prefix in _PREFIXES:
        if text.startswith(prefix, start):
            return start + len(prefix)
        if prefix[-1] == "." and text.endswith(prefix, 0, start):
            return start
    return 0


def _may_be_key(word: str, lead: str) -> bool:
    """A vendor that nobody listed: a random word, or a prefix and then a long number."""
    if _is_in_path(word, lead) or word.startswith(_PUBLIC_STARTS + _PUBLIC_IDS):
        return False
    if len(word) >= 24 and secret_values.is_random(word):
        return True
    if any(map(_is_key_alone, word.replace("-", "_").split("_"))):
        return True
    # Only a prefix tells a hexadecimal key from a hash.
    prefix, _, body = word.rpartition("_")
    if not prefix and word.partition("-")[0].isupper():
        prefix, _, body = word.partition("-")
    if prefix.lower().startswith(("sha", "md5", "commit", "cache", "build")):
        return False
    is_long = len(body) >= 24 and body.isalnum()
    return is_long and 1 < len(prefix) <= 16 and secret_values.is_key(body)


def _is_key_alone(part: str) -> bool:
    """Whether a run of letters and digits is made by a machine, and is no hash."""
    if len(part) < 28 or not part.isalnum() or not secret_values.is_key(part):
        return False
    is_hash = not part.lower().removeprefix("0x").strip("0123456789abcdef")
    is_one_case = secret_values.shape(part).count("aA") < 2
    return not is_hash and (is_one_case or secret_values.is_random(part))


def _is_in_path(word: str, lead: str) -> bool:
    """Base64 has slashes too, but few."""
    if lead.endswith(("\\", "@")) or word.startswith("/") or word.count("/") * 12 > len(word):
        return True
    return "/" in word and any(part.islower() and part.isalpha() for part in word.split("/")[:2])
