"""Secrets known by their own form, or by their place in a command, an address or a statement.

Each pattern has lower-case cues without which it cannot occur, which spare most texts the cost of
compiling it. Every unbounded repeat is possessive, so nothing backtracks.
"""

from __future__ import annotations

from knowledge_graph.runtime.text import secret_values
from knowledge_graph.runtime.text.secret_values import GUESS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from knowledge_graph.runtime.text.secret_values import Span

    _Form = tuple[str, tuple[str, ...], str]  # a kind, its cues and its pattern

# A word also starts after an escape that is written out: `\n`, `\e[31m` or `%3D`.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nt]|\dm)|(?<=%3D|%20))"
_WORD = r"""(?:'(?P<single>[^'\n]++)|"(?P<double>[^"\n]++)|(?P<secret>[^\s"'`-][^\s"'`]*+))"""
_SAME_COMMAND = r"(?:[^\n|;&`]|(?<=\\)\n){0,200}?\s"

_FORMATS: tuple[_Form, ...] = (
    (
        "private key",
        ("private key",),
        r"-----BEGIN [A-Z0-9 ]{0,24}PRIVATE KEY[A-Z ]{0,8}-----"
        r"(?P<secret>(?:[^-]|-(?!----))++)(?:-----END [A-Z0-9 ]{1,44}-----)?",
    ),
    ("AWS key", ("akia", "asia"), _START + r"(?P<secret>(?:AKIA|ASIA)[A-Z0-9]{16})(?![A-Z0-9])"),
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
)

# What vendors start their keys with. What follows must be made by a machine.
_PREFIXES = (
    *("SG.", "dop_v1_", "doo_v1_", "dor_v1_", "hvs.", "hvb.", "hvr.", "dckr_pat_", "dckr_oat_"),
    *("glrt-", "gldt-", "glptt-", "glcbt-", "glsa_", "glc_", "shpat_", "shpss_", "shpca_"),
    *("shppa_", "sq0atp-", "sq0csp-", "xkeysib-", "dapi", "dp.pt.", "dp.st.", "lin_api_"),
    *("PMAK-", "NRAK-", "pul-", "rubygems_", "sntrys_", "sntryu_", "sbp_", "sb_secret_"),
    *("pscale_", "tskey-", "gsk_", "xai-", "pplx-", "r8_", "ATATT", "ATBB", "AKCp", "GOCSPX-"),
    *("AGE-SECRET-KEY-", "ops_eyJ", "figd_", "nfp_", "ntn_", "fo1_", "fm2_", "LTAI", "dt0c01."),
    "key-",
)

# Programs, and the option by which each takes a password.
_OPTIONS = (
    (("curl", "wget"), r"(?:-[a-zA-Z]{0,6}[uU]|--(?:proxy-)?user)[ =]?[\"']?[\w.@\\-]*+:"),
    (("http ", "https "), r"(?:-a|--auth)[ =][\"']?[\w.@-]++:"),
    (("mysql", "mariadb", "7z", "unrar"), r"-p"),
    (("sshpass",), r"(?<=sshpass )-p ?"),
    ((" login", "mongo", "cqlsh", "clickhouse", "psexec", "PsExec", "PSEXEC"), r"-p[ =]"),
    (("redis-cli", "valkey-cli"), r"(?:-a|AUTH|auth) "),
    (("sqlcmd", "bcp ", "zip ", "mosquitto_", "ipmitool"), r"-P ?"),
    (("ldap",), r"-w ?"),
    (("ssh-keygen",), r"-[NP] "),
    (("smbclient", "rpcclient"), r"-U ?[\"']?[\w.@\\/-]++%"),
    (("openssl",), r"(?:-k |[\"']?pass:)"),
    (("htpasswd",), r"-[a-zA-Z]{0,3}b[a-zA-Z]{0,3} (?:[^\s|;&]{1,200}+ (?=[^\s|;&>])){1,2}"),
    (("rabbitmqctl",), r"(?:add_user|change_password) \S{1,64}+ "),
    (("vault login",), r"(?=\w\.)"),
    (("gh secret",), r"(?:-b|--body)[ =]"),
)

# These are known by what stands around them, so the value must not be a placeholder.
_PLACES: tuple[_Form, ...] = (
    (
        "password in a URL",
        ("://",),
        r"://[^\s:/@]*+:(?P<secret>(?:[^\s/@]++(?=@)|@(?=[^\s/@]++@))++)@",
    ),
    ("key in a URL", ("://",), r"://(?P<key>[\w.~%-]{16,}+)[:@]"),
    ("password in a URL", ("@tcp(", "@unix("), r"\w:(?P<secret>[^\s:]{1,128}?)@(?:tcp|unix)\("),
    ("password", ("sqlplus ", "oracle:"), r"(?:sqlplus |thin:)\w++/(?P<secret>[^\s@]++)"),
    (
        "authorization header",
        ("authorization",),
        r"""(?ai)authorization\\?["']?\]? ?[:=,] ?\\?["']?(?:(?:basic|bearer|token) """
        r"(?P<secret>[\w.~+/=:|-]{8,}+)|(?:[\w-]{1,20}+ )?(?P<key>[\w.~+/=:|-]{16,}+))",
    ),
    (
        "authorization header",
        ("bearer ",),
        r"(?ai)bearer (?=[a-z_.-]{0,40}+\d)(?P<secret>[\w.~+/=|-]{8,}+)",
    ),
    (
        "cookie",
        ("cookie",),
        r"""(?i)cookies?\\?["']?(?:[:=] ?| (?=["']))\\?["']?"""
        r"""(?P<secret>[\w.-]{1,64}+=[^\n"'`]{8,}+)""",
    ),
    (
        "cookie",
        ("curl",),
        r"""(?<!\S)(?:-b|--cookie) (?=["']?[\w.-]{1,64}+=[^\s"']{8})""" + _WORD,
    ),
    (
        "password",
        ("-stdin", "sudo -s", "chpasswd", "--with-token", "secret set", "secret put"),
        r"(?:echo(?: -n)?|printf(?: .?%s.?)?) "
        + _WORD
        + r"""["']? ?\|[^\n|;&]{0,200}?(?:-stdin|sudo -S|chpasswd|--with-token|secret [sp])""",
    ),
    ("password", ("<<<",), r"(?:-stdin|--with-token|sudo -S)[^\n|;&]{0,200}?<<< ?" + _WORD),
    (
        "password",
        ("identified ", "password '"),
        r"(?i)(?:identified (?:with \w{1,40}+ )?by|(?:with|encrypted|login|(?:user|role) \S{1,64}+)"
        r""" password) (?=["'])""" + _WORD,
    ),
    ("password", ("login ",), r"\bmachine \S++\s++login \S++\s++password " + _WORD),
    (
        "password",
        ("password",),
        r"""(?i)password (?:(?:for|of) [^\n.]{1,40}? )?(?:is|was):? (?=["'][^\s"']++["'])"""
        + _WORD,
    ),
    ("password", ("securestring",), r"(?i)-SecureString (?:-[A-Za-z]{1,16}+ ){0,3}" + _WORD),
    (
        "password",
        ("auth=(", "auth(", "credential("),
        r"""(?:auth=|Auth|Credential)\(["'][^\n"']*+["'], ?(?=["'])""" + _WORD,
    ),
)

_LONG_WORD = r"(?a)(?<![\w+/-])[\w+/-]{20,}+(?:[.~][\w+/-]{6,}+)*+=*+"
# Random, and public: digests, public keys, inline files, compiled names and the ids of requests.
_PUBLIC_STARTS = ("sha1-", "sha256-", "sha384-", "sha512-", "AAAA", "_Z", "__Z", "_R", "pk_")
_PUBLIC_IDS = ("toolu_", "call_", "msg_", "req_", "resp_", "chatcmpl-", "tmp", "test_")
_PUBLIC_LEADS = ("base64,", "h1:", "sha256:", "sha256=", "md5:", "integrity", "checksum", "hash")


def find(text: str, lowered: str) -> Iterator[Span]:
    for kind, cues, pattern in _FORMATS:
        if any(cue in lowered for cue in cues):
            yield from _matches(text, kind, pattern, is_format=True)
    for kind, cues, pattern in _PLACES:
        if any(cue in lowered for cue in cues):
            yield from _matches(text, kind, pattern)
    for programs, option in _OPTIONS:
        for program in programs:
            if program in text:
                pattern = rf"\b{program.strip()}{_SAME_COMMAND}{option}{_WORD}"
                yield from _matches(text, "password", pattern)
    if _has_long_run(text):
        yield from _long_words(text, lowered)


def _matches(text: str, kind: str, pattern: str, is_format: bool = False) -> Iterator[Span]:
    import re

    for match in re.finditer(pattern, text):
        group = match.lastgroup or 0
        value = match[group]
        if group == "key":
            is_secret = secret_values.is_key(value)
        elif is_format:
            is_secret = value != secret_values.MASK and value[-12:].lower() != "x" * 12
        else:
            is_secret = secret_values.is_literal(value) and not _is_port(match[0], value)
        if is_secret:
            yield *match.span(group), kind


def _is_port(command: str, value: str) -> bool:
    """As in `docker run --name mysql -p3306:3306`."""
    is_number = value.replace(":", "").replace(".", "").isdigit()
    return is_number and "-p" in command and (":" in value or len(value) < 6)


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
