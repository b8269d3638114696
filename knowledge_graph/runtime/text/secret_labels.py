"""Secrets known by the name before them: settings, options, headers and parameters."""

from __future__ import annotations

from knowledge_graph.runtime.text import secret_values
from knowledge_graph.runtime.text.secret_values import GUESS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from knowledge_graph.runtime.text.secret_values import Span

_KIND = "password or key"
_CUES = (
    *("key", "secret", "token", "pass", "pw", "auth", "cred"),
    *("sig", "sess", "sid", "_pat", "_api", "salt"),
)
_NAME_LETTERS = "abcdefghijklmnopqrstuvwxyz0123456789_-"
_MAX_NAME = 48
_JUDGED = 200  # characters of a value

# How a name ends, without its dashes and underscores. A doubtful name needs a value like a key.
_PASSWORD, _SECRET, _DOUBTFUL = "password", "secret", "doubtful"
_PASSWORDS = ("password", "passwd", "passphrase", "passcode", "pass", "pwd")
_SECRETS = (
    *("secret", "secretkeybase", "token", "credential", "credentials"),
    *("apikey", "accesskey", "privatekey", "secretkey", "signingkey", "encryptionkey"),
    *("accountkey", "masterkey", "licensekey"),
)
_DOUBTFUL_ENDS = ("key", "keys", "keydata", "auth", "creds", "signature", "sessionid", "sessid")
_DOUBTFUL_WORDS = ("sig", "sid", "pat", "session", "api", "salt")
_INNOCENT_ENDS = (
    *("bypass", "compass", "renderpass", "askpass", "oldpwd", "pagetoken", "nexttoken", "monkey"),
    *("primarykey", "foreignkey", "cachekey", "publickey", "pubkey", "sortkey", "partitionkey"),
    *("objectkey", "idempotencykey", "hostkey", "rowkey", "routingkey", "gpgkey"),
)
_NOT_PASSWORDS = (
    *("string", "bytes", "boolean", "number", "required", "optional", "missing", "invalid"),
    *("incorrect", "empty", "hidden", "redacted", "value", "input", "unknown"),
)
_ABOUT_A_SECRET = ("id", "hash", "digest", "sha", "name", "file", "path", "url", "arn", "type")

# A type between a name and its `=`, and what a language puts before a string's quotation mark.
_DECLARED = r"(?:: ?&?(?:Optional\[)?[sS]tr(?:ing)?\]?\??| string|\[\d{0,4}+\])(?= =)"
_OPENING = r"""(?:[bruLN@]|SecretStr\(|""|'')(?=["'])"""
_JOINT = (
    r"""(?P<pair>["']?,?\s{1,24}+["']?[vV]alue["']?[=:] ?)"""
    rf"""|(?P<set>(?:\\?["'`])?\]?(?:{_DECLARED})?"""
    r"[ \t]{0,24}+(?:[:?]=|=>|<-(?= )|=(?!=)|:(?!:))[ \t]{0,24}+"
    rf"(?:{_OPENING})?)"
    r"""|(?P<compared> ?[!=]==? ?(?=["']))"""
    r"|(?P<tag>>(?=[^<\n]{1,200}+</))"
    r"""|(?P<call>(?:["'], ?|\()(?=["']))"""
    r"|(?P<space>[ \t]{1,8}+(?P<verb>is:? )?)"
)
_JOINT_STARTS = tuple("\"'`\\,[]:?=!>(")  # or white space
_QUOTED = r"""(\\?["'`])((?:(?!\1)(?:\\.|[^\n]))++)"""
# A password may hold any punctuation, but the next parameter is not part of it.
_BARE = r"""()((?:[^\s"'`;&,\\]|[;&,](?![\w.-]{1,32}+=)|\\(?![nrt"']))++)"""


def find(text: str, lowered: str) -> Iterator[Span]:
    done = 0
    places = _names(lowered)
    labels = {name: _label(name) for name in {text[start:end] for start, end in places}}
    for start, end in places:
        if start < done or not (label := labels[text[start:end]]):
            continue
        if span := _value(text, start, end, label):
            done = span[1]
            yield span


def _names(lowered: str) -> list[tuple[int, int]]:
    """Where each word starts and ends that has a cue near its end."""
    found = set()
    for cue in _CUES:
        at = lowered.find(cue)
        while at >= 0:
            after = lowered[at : at + _MAX_NAME]
            end = at + len(after) - len(after.lstrip(_NAME_LETTERS))
            before = lowered[max(0, end - _MAX_NAME) : end]
            found.add((end - len(before) + len(before.rstrip(_NAME_LETTERS)), end))
            at = lowered.find(cue, max(at + 1, end - len(cue) + 1))
    return sorted(found)


def _label(name: str) -> str:
    """What `name` says of its value; empty if nothing."""
    words = name.lower().rstrip("0123456789").replace("-", " ").replace("_", " ").split()
    joined = "".join(words)
    if joined.endswith(_INNOCENT_ENDS) or name == "PASS":  # as test runners print it
        return ""
    if joined.endswith(_PASSWORDS) or words[-1] == "pw":
        return _PASSWORD
    if joined.endswith(_SECRETS) or (words[-1] == "auth" and name.lower() != "auth"):
        return _SECRET
    if joined.endswith(_DOUBTFUL_ENDS) or words[-1] in _DOUBTFUL_WORDS:
        return _DOUBTFUL
    is_within = any(word.endswith((*_SECRETS, "password", "key")) for word in words)
    return _DOUBTFUL if is_within and words[-1] not in _ABOUT_A_SECRET else ""


def _value(text: str, start: int, end: int, label: str) -> Span | None:
    if not (text.startswith(_JOINT_STARTS, end) or text[end : end + 1].isspace()):
        return None  # As in `auth/login.py`, which spares a hook the import.
    import re

    joint = re.compile(_JOINT).match(text, end)
    if not joint or _is_harmless(text[max(0, start - 16) : start], text[start:end]):
        return None
    at, name = joint.end(), text[start:end]
    is_quoted = text[at : at + 2].lstrip("\\").startswith(('"', "'", "`"))
    pattern = re.compile(_QUOTED if is_quoted else _BARE)
    # Only a secret is read to its end, so that a long run of names costs linear time.
    if not (head := pattern.match(text, at, at + _JUDGED)):
        return None
    form = joint.lastgroup or ""
    value = _trimmed(head[2], form, is_quoted)
    if not secret_values.is_literal(value):
        return None
    # `connect(password=chosen)` passes a variable.
    is_argument = not is_quoted and value.isalpha() and head[2].endswith((",", ")"))
    if form == "space" and name.startswith("-"):
        form = "option"
    if label == _DOUBTFUL or form in ("space", "call", "compared"):
        is_secret = _is_telling(name, form, value, is_quoted, label)
    else:
        is_secret = _is_set(name, joint[0], value, is_quoted or form == "tag", label)
    is_likely = form == "set" and _is_likely(text, start, head.end(), value, label)
    if is_argument or not (is_secret or is_likely):
        return None
    is_prose = form == "space" and name.isalpha() and not joint["verb"]
    is_guess = (
        is_prose
        or not is_secret
        or form == "compared"
        or (label == _DOUBTFUL and name.lower() in ("key", "session", "signature"))
    )
    whole = pattern.match(text, at) or head
    length = len(_trimmed(whole[2], form, is_quoted))
    return whole.start(2), whole.start(2) + length, GUESS if is_guess else _KIND


def _is_harmless(before: str, name: str) -> bool:
    """As a parser's "unexpected token" is, or a database's "duplicate key"."""
    if name.lower() == "token":
        return before.lower().endswith("unexpected ")
    kind = before.lower().rstrip(": ")
    return name in ("key", "Key", "--recv-keys") and kind.endswith(secret_values.HARMLESS_KINDS)


def _trimmed(value: str, form: str, is_quoted: bool) -> str:
    """`value` without what closes the sentence, call or element around it."""
    if is_quoted:
        return value
    if form == "tag":
        return value.partition("</")[0]
    closers = "".join(pair[1] for pair in ("()", "[]", "{}", "<>") if pair[0] not in value)
    return value if value.endswith("...") else value.rstrip(",;.:" + closers)


def _is_telling(name: str, form: str, value: str, is_quoted: bool, label: str) -> bool:
    """Whether a value is a secret although its name, or the way that it follows, leaves doubt."""
    if "session" in name.lower() and value.count("-") >= 3:
        return False  # Agents name their sessions by a UUID.
    if form == "space" and name == "auth" and len(value) == 40:
        return False  # A branch or a folder, and a commit.
    is_password = label == _PASSWORD
    is_verb = name.lower() == "pass"
    if (
        is_quoted
        and form != "call"
        and not is_verb
        and (is_password or name.lower().endswith("secret"))
    ):
        return " " not in value
    return (is_password and secret_values.is_password(value)) or secret_values.is_key(value)


def _is_set(name: str, joint: str, value: str, is_quoted: bool, label: str) -> bool:
    """Whether a name that is surely a secret's is given the secret, and not code or prose."""
    if name.lower().endswith("pwd") and secret_values.is_path(value):
        return False
    if joint.endswith(" ") and name.lower() == "pass":
        return secret_values.is_password(value)
    if is_quoted or (name.isupper() and joint == "="):
        return True
    if not value.isascii() or secret_values.is_path(value) or value[0] == "-" or _is_code(value):
        return False
    classes = secret_values.shape(value)
    if "0" in classes:
        return len(value) >= (4 if label == _PASSWORD else 8)
    if secret_values.is_random(value):
        return True
    if "." in value or "_" in value or value.lower().endswith((*_PASSWORDS, *_SECRETS, "key")):
        return False
    # `password=swordfish` is a setting; `password: required` and `token = other` are not.
    is_setting = joint == "=" or name.startswith("--password")
    has_symbol = label == _PASSWORD and any(mark in value[1:-1] for mark in "!@#$%^&*")
    return len(value) >= (6 if is_setting or has_symbol else 24)


def _is_likely(text: str, start: int, end: int, value: str, label: str) -> bool:
    """Whether a setting is worth masking, although its value is short or a plain word."""
    if " " in value or secret_values.is_path(value) or _is_code(value) or not value.isascii():
        return False
    if label != _PASSWORD:
        is_number = value.isdigit() and len(value) >= 16
        return is_number or (len(value) >= 10 and secret_values.is_garble(value, margin=0))
    # Alone on its line, it is a setting, and not a sentence or an argument.
    before = text[max(0, start - _MAX_NAME) : start].rpartition("\n")[2].lstrip(" \t-+#")
    is_alone = " " not in before and text[end : end + 1] in "\r\n" and text.endswith(value, 0, end)
    is_word = len(value) >= 5 and value.replace("_", "").replace("-", "").isalpha()
    is_name = any(cue in value.lower() for cue in _CUES) or value.lower() in _NOT_PASSWORDS
    return is_alone and is_word and not is_name and not before.endswith(("self.", "this."))


def _is_code(value: str) -> bool:
    """A call, an index or a generic type."""
    head = value.lstrip("&").replace("[", "(").replace("<", "(").partition("(")
    is_name = head[0].replace(".", "").replace(":", "").isidentifier()
    reads_as_code = head[0].isalpha() or head[0].islower() or "." in head[0] or "_" in head[0]
    return bool(head[1]) and is_name and (reads_as_code or value.endswith(("(", ")", "]", ">")))
