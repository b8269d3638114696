"""Lines of code reduced to what a formatter cannot change, and which of them mean something."""

from __future__ import annotations

from knowledge_graph.runtime import filekinds
from knowledge_graph.runtime.guard import languages

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from knowledge_graph.runtime.guard.hunks import Hunk
    from knowledge_graph.runtime.guard.languages import Language


def _set(names: str) -> frozenset[str]:
    return frozenset(names.split())


# Text that decides nothing, or that a tool writes.
DATA_EXTENSIONS = _set(
    "csv tsv jsonl ndjson geojson svg ipynb po pot xlf xliff strings patch diff log pem crt key"
    " golden dat tex man 1 3 5 pbxproj sln"
)
_TRANSLATIONS = _set("locale locales i18n l10n translations")
_IMPORTS = ("import ", "from ", "use ", "pub use ", "using ", "#include", "require ", "package ")
_FILLER = _set(
    "if else elif end for in while do try catch except finally return break continue pass def fn"
    " func function let var const mut pub async await self this new not and or is None null NULL"
    " nil undefined true false True False Ok Some int void err error e i 0 1"
)
_GUARDS = _set(
    "if elif unless guard when case assert raise throw except catch rescue finally defer with"
)
_LAYOUT = str.maketrans("'", '"', " \t\r\f\v,;\ufeff")
_PUNCTUATION = str.maketrans(dict.fromkeys("!\"#$%&'()*+,-./:;<=>?@[\\]^`{|}~", " "))
_MIN_LENGTH = 8
_MAX_LENGTH = 400
_MAX_WRAPPED = 8
# A prime just under 2^47: SQLite stores the remainder in six bytes, and no import is needed.
_MODULUS = 134_400_756_017_267


def is_code(path: str) -> bool:
    """Whether a fix to this file is worth remembering: hand-written, it decides behaviour."""
    extension = path.rpartition(".")[2].lower()
    if extension in DATA_EXTENSIONS or filekinds.is_test(path) or filekinds.is_noise(path):
        return False
    if path.startswith((".knowledge/", ".claude/skills/knowledge-graph/")):
        return False
    if extension in ("json", "yaml", "yml", "xml", "properties"):
        return _TRANSLATIONS.isdisjoint(path.lower().split("/"))
    return languages.is_known(path) or filekinds.is_shipped(path)


def of(line: str, path: str = "") -> int:
    """The same number for lines that differ in spacing, quotes, separators or a comment.

    Zero for a line that holds no code.
    """
    return number(_bare(line, languages.of(path)))


def of_all(lines: Iterable[str], path: str = "") -> set[int]:
    return set(map(number, _all_bare(lines, path))) - {0}


def is_meaningful(line: str, path: str = "") -> bool:
    """Whether the line says more than any program does: not `return None`, an import or prose."""
    language = languages.of(path)
    text = code(line, language)
    if len(text.translate(_LAYOUT)) < _MIN_LENGTH or text.startswith(_IMPORTS):
        return False
    words = text.translate(_PUNCTUATION).split()
    has_signs = language.is_wordy or " // " in text or any(sign in text for sign in "=([{<\"'")
    is_prose = len(words) > 4 and not has_signs and not is_guard(text, path)
    return not is_prose and not _FILLER.issuperset(words)


def is_guard(line: str, path: str = "") -> bool:
    """Whether the line tests a condition, or handles what goes wrong."""
    text = code(line, languages.of(path))
    return not _GUARDS.isdisjoint(text.translate(_PUNCTUATION).split()[:2])


def is_switched(line: str, lines: list[str], path: str) -> bool:
    """Whether one of `lines` is this one with `true` for its `false`, or the other way round."""
    text = _bare(line, languages.of(path)).lower()
    switched = {text.replace("true", "false"), text.replace("false", "true")} - {text}
    return any(each.lower() in switched for each in _all_bare(lines, path))


def is_part_of(line: str, lines: list[str], path: str = "") -> bool:
    """Whether the line is a piece of these, as when a formatter wraps a statement that grew."""
    return _bare(line, languages.of(path)) in "".join(_all_bare(lines, path))


def words(lines: Iterable[str], path: str = "") -> set[str]:
    """The names and numbers that the lines use."""
    language = languages.of(path)
    text = " ".join(code(line, language) for line in lines)
    return set(text.translate(_PUNCTUATION).split()) - _FILLER


def net_changes(hunks: Iterable[Hunk]) -> dict[int, int]:
    """How many more times each line occurs after the edit. Zero means that it only moved."""
    balance: dict[int, int] = {}
    for hunk in hunks:
        for lines, step in ((hunk.added, 1), (hunk.removed, -1)):
            for mark in filter(None, map(number, _all_bare(lines, hunk.path))):
                balance[mark] = balance.get(mark, 0) + step
    return balance


def changed_lines(hunk: Hunk, balance: dict[int, int]) -> tuple[dict[int, str], dict[int, str]]:
    """The lines that a hunk really removed and added, by fingerprint: not moved or rewrapped."""
    before, after = _all_bare(hunk.removed, hunk.path), _all_bare(hunk.added, hunk.path)
    if "".join(before) == "".join(after):
        return {}, {}
    old, new = _statements(hunk.removed, before), _statements(hunk.added, after)
    return (
        {mark: line for mark, line in old.items() if balance.get(mark, -1) < 0 and mark not in new},
        {mark: line for mark, line in new.items() if balance.get(mark, 1) > 0 and mark not in old},
    )


def _statements(lines: list[str], bare: list[str]) -> dict[int, str]:
    """Each line, and each call or list that is wrapped over a few lines as if it were one."""
    found = {}
    for start, text in enumerate(bare):
        if not text:
            continue
        found[number(text)] = lines[start]
        for following in bare[start + 1 : start + _MAX_WRAPPED] if _is_open(text) else ():
            text += following
            if not _is_open(text):
                found.setdefault(number(text), lines[start])
                break
    return found


def _is_open(text: str) -> bool:
    return text.count("(") + text.count("[") > text.count(")") + text.count("]")


def code(line: str, language: Language) -> str:
    """The line less its comment."""
    line = line.strip()
    if len(line) > _MAX_LENGTH or line.startswith(language.whole) or line in ("#", "*"):
        return ""
    for opening in language.trailing:
        before = line.partition(opening)[0]
        # After an odd number of quotes, it is part of a string.
        if before != line and not (before.count('"') % 2 or before.count("'") % 2):
            line = before
    return line


def _bare(line: str, language: Language) -> str:
    return code(line, language).translate(_LAYOUT)


def _all_bare(lines: Iterable[str], path: str) -> list[str]:
    language = languages.of(path)
    return [_bare(line, language) for line in lines]


def number(text: str) -> int:
    """A hash of any text that is the same in every process."""
    # Dropping what is not ASCII would make two messages in Chinese the same line.
    return int.from_bytes(text.encode("utf-8", "replace")) % _MODULUS
