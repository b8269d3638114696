"""Telling a secret's value from code, prose and placeholders that stand where one could."""

MASK = "[masked]"
# The kind of what only might be a secret.
GUESS = ""

Span = tuple[int, int, str]  # Where a secret starts and ends, and its kind.

# Keys and tokens that open nothing.
HARMLESS_KINDS = (
    *("public", "primary", "foreign", "duplicate", "idempotency", "partition", "sort", "object"),
    *("cache", "routing", "host", "gpg", "pgp", "recv", "page", "next", "unexpected"),
)

_STAND_INS = ("$", "%", "<", "{", "[", "(", "*", "#{", "...", "…", "xxx", "process.env", "os.")
_TEMPLATES = ("${", "$(", "{{", "#{", "%(", "$env:", "process.env", "os.")
_NOT_VALUES = frozenset(
    ("true", "false", "none", "null", "nil", "undefined", "include", "omit", "same-origin")
)
_PLACEHOLDER = (
    r"(?<![A-Za-z0-9])(?:<[\w .-]{1,60}+>|\$?\{[\w .{-]{1,60}+\}++|\$[A-Z_]++|\[masked\]"
    r"|\.\.\.|…|\*{3,}+|[xX]{4,}+|(?:your|YOUR)[A-Za-z_-]*+)(?![A-Za-z0-9])"
)
_PATHS = ("/", "./", "../", "~", "http://", "https://", "file:", "arn:")
_CLASSES = bytes.maketrans(
    bytes(range(128)),
    b" " * 48 + b"0" * 10 + b" " * 7 + b"A" * 26 + b" " * 6 + b"a" * 26 + b" " * 5,
)
# The letters that commonly follow each letter, in English and in the names of code.
_FOLLOWERS = (
    "a:bcdfgiklmnprstuvwxy b:abceijlorsuy c:acehiklmorstuy d:adeilorstu e:abcdefgilmnopqrstvwxy "
    "f:aefilorstu g:aehilnorsu h:aeiort i:abcdefglmnoprstvxz j:e k:aeils l:acdeilopstuy "
    "m:abdeimopsu n:acdefgiklnopstuv o:abcdfgiklmnoprstuvw p:aehiloprstuy q:u "
    "r:acdefgiklmnoprstuvwy s:aceghiklmnopstuy t:acdefhilmnoprstuwy u:abcdefgilmnprst v:aeio "
    "w:aehinors x:ceipt y:einpst z:ei"
)
_FOLLOWING = {each[0]: each[2:] for each in _FOLLOWERS.split()}


def shape(text: str) -> str:
    """`text` with `a`, `A` or `0` for each ASCII letter or digit, and a space for all else."""
    return text.encode("ascii", "replace").translate(_CLASSES).decode()


def is_literal(value: str) -> bool:
    """Whether `value` is spelled out, and is neither a variable nor a placeholder."""
    lowered = value.lower()
    if len(value) < 3 or lowered in _NOT_VALUES or lowered.startswith(("your", *_TEMPLATES)):
        return False
    if lowered.startswith(_STAND_INS):
        return {*shape(value)} >= {*"aA0"} and not value.endswith((*">}])%", "..."))
    return not _is_placeholder(value)


def _is_placeholder(value: str) -> bool:
    """As `sk-<your-token>` is, where nothing beside the blank could be a secret."""
    if not any(mark in value.lower() for mark in (*"<{$[…", "...", "***", "xxxx", "your")):
        return False
    import re

    rest, blanks = re.subn(_PLACEHOLDER, " ", value)
    words = shape(rest).split()
    return bool(blanks) and all(len(word) < (6 if "0" in word else 13) for word in words)


def is_path(value: str) -> bool:
    """Base64 may start with a slash too."""
    return value.startswith(_PATHS) and not (value[0] == "/" and is_random(value))


def is_random(value: str) -> bool:
    """Whether letters of both cases and digits alternate as no name's do."""
    classes = shape(value)
    count = len(classes) - classes.count(" ")
    if count < 16 or min(classes.count("a"), classes.count("A")) < count * 0.15:
        return False
    # Most of a name lies in words of three or four letters and more, unlike a random string.
    words = classes.replace("A", " ").replace("0", " ").split()
    for letters, share in ((4, 0.6), (3, 0.8)):
        if sum(len(word) + 1 for word in words if len(word) + 1 >= letters) >= count * share:
            return False
    changes = sum(map(classes.count, ("aA", "a0", "0a", "A0", "0A")))
    return changes >= count * 0.2


def is_garble(value: str, margin: int = 2) -> bool:
    """Whether many neighbours in `value` are not those of any word, in whatever alphabet."""
    classes = shape(value)
    count = len(classes) - classes.count(" ")
    return len({*value}) > 7 and _odd_pairs(value) >= count * 0.3 + margin


def is_word(value: str) -> bool:
    return len(value) > 2 and value.isalpha() and value.islower() and _odd_pairs(value) < 2


def _odd_pairs(value: str) -> int:
    """How often a digit meets a letter, or a letter one that it seldom does."""
    classes, lowered = shape(value), value.lower()
    count = sum(map(classes.count, ("a0", "0a", "A0", "0A")))
    followers = ""
    for letter in lowered:
        if followers and letter not in followers and letter in _FOLLOWING:
            count += 1
        followers = _FOLLOWING.get(letter, "")
    return count


def may_be_key(value: str) -> bool:
    """A quick test that most names and paths fail."""
    classes = shape(value)
    if "0" in classes and sum(map(classes.count, ("a0", "0a", "A0", "0A"))) >= 3:
        return True
    return classes.count("aA") * 8 > len(value) or max(map(len, classes.split()), default=0) >= 16


def is_key(value: str) -> bool:
    """Whether a machine made `value`, in any alphabet. A hash passes too, so a label must tell."""
    if len(value) < 16 or " " in value or is_path(value):
        return False
    classes = shape(value)
    is_version = value[0] == "v" and classes.startswith(("a0 0 0", "a0 00 0"))
    if is_version or (value.startswith("0x") and len(value) <= 18):  # or a memory address
        return False
    changes = sum(map(classes.count, ("a0", "0a", "A0", "0A")))
    longest = max(map(len, classes.split()), default=0)
    is_mixed = changes >= 4 and longest >= 8
    if is_mixed or (changes >= 2 and longest >= 20 and "aA" not in classes):
        return True
    return is_random(value) or is_garble(value)


def is_password(value: str) -> bool:
    """Whether `value` reads as a password even with nothing but a word before it."""
    classes = shape(value)
    if len(value) < 6 or " " in value or is_path(value) or value.rpartition(".")[2] != value:
        return is_key(value)
    return "0" in classes and ("a" in classes or "A" in classes) and value.isascii()
