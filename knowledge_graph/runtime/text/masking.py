"""Finding secrets in text, in linear time, so that none is stored or committed."""

from __future__ import annotations

from knowledge_graph.runtime.text import tokens

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from re import Match

MASK = "[masked]"

_START = r"(?<![A-Za-z0-9])"
_QUOTED = r"""(?P<quote>\\?["'])(?P<secret>(?:(?!(?P=quote))[^\n])++)"""
_KEYS = (
    "api",
    "access",
    "private",
    "secret",
    "signing",
    "encryption",
    "account",
    "master",
    "license",
)
# Narrow enough to pass over `3 passed` and `KeyError`.
_WORDS = (
    *("secret", "token", "password", "passwd", "passphrase", "credential"),
    *(joint + word for joint in "_-" for word in ("key", "pass", "pwd", "auth")),
    *(f"{kind}key" for kind in _KEYS),
)
_NAME = (
    rf"(?:(?:{'|'.join(_KEYS)})[_-]?key"
    r"|secret(?:_key_base)?|token|pass(?:word|wd|phrase)|[_-](?:pass|pwd|auth)|credentials?)"
)
_ASSIGN = r"""(?:\\?["'])?\]?[ \t]{0,8}+(?::=|=>|=(?!=)|:)[ \t]{0,8}+"""

# Each is a kind, the lower-case cues without which it cannot occur, and a pattern. The cues spare
# most texts the import of `re`. Every unbounded repeat is possessive, so nothing backtracks.
_FORMATS = (
    (
        "private key",
        ("private key",),
        r"-----BEGIN [A-Z ]{0,24}PRIVATE KEY[A-Z ]{0,8}-----"
        r"(?P<secret>(?:[^-]|-(?!----))++)(?:-----END [A-Z ]{1,44}-----)?",
    ),
    ("AWS key", ("akia", "asia"), _START + r"(?P<secret>(?:AKIA|ASIA)[A-Z0-9]{16})(?![A-Z0-9])"),
    (
        "access token",
        (
            *(f"gh{kind}_" for kind in "pousr"),
            "github_pat_",
            "glpat-",
            "xox",
            "xapp-",
            "npm_",
            "pypi-",
            "hf_",
        ),
        _START + r"(?P<secret>(?:gh[pousr]|npm|hf)_[A-Za-z0-9]{30,}+"
        r"|(?:github_pat_|glpat-|xox[abeprs]-|xapp-|pypi-AgE)[A-Za-z0-9_-]{18,}+)",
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
    ("webhook", ("hooks.slack.com",), r"hooks\.slack\.com/services/(?P<secret>[\w/]{24,}+)"),
)

# These are known by what stands before them, so the value must also look like a secret.
_LABELLED = (
    (
        "password in a URL",
        ("://",),
        r"://[^\s:/@]*+:(?P<secret>(?:[^\s/@]++(?=@)|@(?=[^\s/@]++@))++)@",
    ),
    (
        "authorization header",
        ("authorization", "bearer "),
        r"""(?ai)(?:authorization["']?[:=] ?["']?(?:basic|bearer|token) """
        r"|bearer (?=[a-z_.-]{0,40}+\d))(?P<secret>[\w.~+/=-]{8,}+)",
    ),
    ("cookie", ("cookie:",), r"""(?i)cookie: (?P<secret>[\w.-]{1,64}+=[^\n"']{8,}+)"""),
    (
        "password",
        ("curl",),
        r"""(?<!\S)(?:-u|--user)[ =]["']?[\w.@-]++:(?P<secret>[^\s"']++)""",
    ),
    ("password", ("mysql",), r"""mysql[^\n|;&]{0,120}? -p["']?(?P<secret>[^\s"']++)"""),
    ("password or key", _WORDS, rf"(?i){_NAME}{_ASSIGN}{_QUOTED}"),
    ("password or key", _WORDS, rf"(?i)--[a-z-]{{0,24}}{_NAME} {_QUOTED}"),
    ("password or key", _WORDS, rf"""(?:{_NAME.upper()})=(?P<secret>[^\s"'`=][^\s"'`]*+)"""),
    (
        "password or key",
        _WORDS,
        rf"(?i)(?:{_NAME}{_ASSIGN}|--[a-z-]{{0,24}}{_NAME} )"
        r"""(?P<bare>(?P<secret>[^\s"'`,;&()<>\[\]{}\\]++))""",
    ),
)

_STAND_INS = ("$", "%", "<", "{", "[", "(", "*", "...", "…", "xxx", "your", "process.env", "os.")
_NOT_VALUES = frozenset(
    ("true", "false", "none", "null", "nil", "undefined", "include", "omit", "same-origin")
)
_NAMES_OF_SECRETS = ("password", "secret", "token", "key")


def mask(text: str) -> str:
    """`text` with each secret replaced by MASK."""
    pieces, done = [], 0
    for start, end, _ in sorted(_secrets(text)):
        if start >= done:
            pieces += [text[done:start], MASK]
        done = max(done, end)
    return "".join(pieces) + text[done:]


def shorten(text: str, budget: int) -> str:
    """`text` masked and then cut to `budget` tokens, as a cut could hide that it holds a secret."""
    return tokens.shorten(mask(text), budget)


def find_secret(text: str) -> str | None:
    """The kind of a secret in `text`, such as "AWS key", or None if there is none."""
    return next((kind for _, _, kind in _secrets(text)), None)


def _secrets(text: str) -> Iterator[tuple[int, int, str]]:
    lowered = text.lower()
    for table in (_FORMATS, _LABELLED):
        for kind, cues, pattern in table:
            if any(cue in lowered for cue in cues):
                import re

                for match in re.finditer(pattern, text):
                    if match["secret"] != MASK and (table is _FORMATS or _is_value(match)):
                        yield *match.span("secret"), kind


def _is_value(match: Match[str]) -> bool:
    """Whether what follows a label is the secret itself, and not code or prose about one."""
    value = match["secret"].lower()
    if len(value) < 3 or value.startswith(_STAND_INS) or value in _NOT_VALUES:
        return False
    before = match.string[max(0, match.start() - 11) : match.start()]
    if before.lower() == "unexpected ":  # A parser's "token" is no secret.
        return False
    return "bare" not in match.re.groupindex or _is_bare_value(match)


def _is_bare_value(match: Match[str]) -> bool:
    value = match["secret"].rstrip(".:")
    label = match.string[match.start() : match.start("secret")].lower()
    after = match.string[match.end() : match.end() + 1]
    if after in ("(", "[", "<") or not value.isascii() or value.startswith(("/", "./", "~", "-")):
        return False
    if any(character.isdigit() for character in value):
        return len(value) >= (4 if "pass" in label else 8)
    is_name = "." in value or "_" in value or value.lower().endswith(_NAMES_OF_SECRETS)
    if is_name or after in (",", ")"):
        return False
    # `password=swordfish` is a setting; `password: required` and `token = other` are not.
    is_setting = label.endswith("=") and " " not in label
    return len(value) >= (6 if is_setting or label.startswith("--password") else 24)
