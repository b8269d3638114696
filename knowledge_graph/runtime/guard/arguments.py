"""Arguments that a fix added to a call, a command or a tag, and edits that drop them again.

The rest of such a line may change freely, so its fingerprint does not find it.
"""

from __future__ import annotations

from knowledge_graph.runtime.guard import fingerprints, languages

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from sqlite3 import Connection

    from knowledge_graph.runtime.guard.hunks import Hunk

# Of a fix that adds more to a line, no one argument is the point.
_MOST_ADDED = 2
_MOST_LINES = 8
_MIN_LENGTH = 4
_SEPARATORS = str.maketrans("()[]{},;|<>\\", " " * 12, "\"'`")


def added_by(hunk: Hunk) -> Iterator[tuple[int, set[int]]]:
    """The fingerprint of each argument that is all the hunk adds, and those of the words beside."""
    if len(hunk.added) > _MOST_LINES:
        return
    old, new = _words(hunk.removed, hunk.path), _words(hunk.added, hunk.path)
    is_item = not old and len(new) == 1 and hunk.added[0].rstrip().endswith((",", "\\"))
    if (old or is_item) and old < new and len(new - old) <= _MOST_ADDED:
        beside = _marks(old or _words(hunk.around, hunk.path))
        for word in new - old:
            if _is_argument(word, hunk.added):
                yield fingerprints.number(word), beside


def dropped(db: Connection, hunks: list[Hunk]) -> Iterator[tuple[Hunk, str, str, str]]:
    """Each hunk that drops such an argument from code that stays: with it, the fix and its subject.

    An argument that any of `hunks` adds has only moved.
    """
    for hunk in hunks:
        if not 0 < len(hunk.removed) <= _MOST_LINES:
            continue
        old, new = _words(hunk.removed, hunk.path), _words(hunk.added, hunk.path)
        lost = {fingerprints.number(w): w for w in old - new if _is_argument(w, hunk.removed)}
        for mark, stored, commit, subject in _fixes(db, hunk.path, lost) if lost else ():
            beside, around = {*map(int, stored.split())}, _words(hunk.around, hunk.path)
            was_there = len(beside & _marks(old | around)) * 2 > len(beside)
            # In a list with an item to a line, what stays is on the lines around.
            stays = len(old & new) * 3 >= len(old) or len(old) <= len(hunk.removed)
            if was_there and stays and not _survives(lost[mark], hunks):
                yield hunk, lost[mark], commit, subject
                break


def _fixes(db: Connection, path: str, marks: Iterable[int]) -> list[tuple[int, str, str, str]]:
    return db.execute(
        "SELECT mark, beside, hash, subject FROM fix_arguments JOIN fix_hunks ON id = hunk"
        f" JOIN fixes USING (hash) WHERE mark IN ({','.join(map(str, marks))}) AND path = ?"
        " ORDER BY time DESC",
        (path.encode("utf-8", "replace").decode(),),
    ).fetchall()


def _survives(word: str, hunks: list[Hunk]) -> bool:
    """An option that is given another value was not dropped, unless it was switched."""
    name, _, value = word.partition("=")
    kept = word if value.lower() in ("true", "false") else name
    for hunk in hunks:
        lines = [line for line in hunk.added if name in line]
        if any(kept in (each, each.partition("=")[0]) for each in _words(lines, hunk.path)):
            return True
    return False


def _is_argument(word: str, lines: list[str]) -> bool:
    """A flag, a named argument or attribute, a constant or a string."""
    if word.startswith("-"):
        return word.lstrip("-")[:1].isalpha()
    name, equals, _ = word.partition("=")
    if len(word) < _MIN_LENGTH or not name[:1].isalpha():
        return False
    quoted = (f'"{word}"', f"'{word}'")
    is_constant = word.isupper() and "_" in word
    return bool(equals) or is_constant or any(each in line for line in lines for each in quoted)


def _words(lines: Iterable[str], path: str) -> set[str]:
    language = languages.of(path)
    code = " ".join(fingerprints.code(line, language) for line in lines)
    return set(code.translate(_SEPARATORS).split())


def _marks(words: Iterable[str]) -> set[int]:
    return set(map(fingerprints.number, words))
