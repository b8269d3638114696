"""Which of the lines that a commit removed became a line that it added."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from knowledge_graph.runtime.guard.hunks import Hunk

Words = frozenset[str]

# Brackets, quotes and separators are left out, as formatters change those.
_WORD = re.compile(r"\w+|[=!<>]=+|&&|\|\||[<>!%*+/&|^]")
_LINE_LENGTH = 500
_SMALL_HUNK = 40
_WRAPPED_LINES = 3
# How alike two lines must be: the further apart, the more.
_IN_PLACE, _IN_FILE, _ELSEWHERE = 0.4, 0.7, 0.8
_TELLING = 16


class Place(NamedTuple):
    """A removed or an added line."""

    hunk: Hunk
    at: int  # among the hunk's removed or added lines
    number: int  # in the file


class Match(NamedTuple):
    likeness: float
    places: list[Place]  # the best, and then any that were joined to it


@lru_cache(maxsize=20_000)
def words(line: str) -> Words:
    return frozenset(_WORD.findall(line[:_LINE_LENGTH].replace("->", " ")))


def words_in(lines: Iterable[str]) -> Words:
    return frozenset().union(*map(words, lines))


def weight(found: Iterable[str]) -> int:
    """Long names say more about a line than keywords and operators do."""
    return sum(min(max(len(word), 2), 10) for word in found)


def removed_places(changed: Iterable[Hunk]) -> list[Place]:
    places = []
    growth: dict[str, int] = {}
    for hunk in changed:
        first = hunk.line - growth.get(hunk.path, 0)
        places += [Place(hunk, at, first + at) for at in range(len(hunk.removed))]
        growth[hunk.path] = growth.get(hunk.path, 0) + len(hunk.added) - len(hunk.removed)
    return places


def added_place(changed: Iterable[Hunk], path: str, number: int) -> Place | None:
    for hunk in changed:
        if hunk.path == path and 0 <= number - hunk.line < len(hunk.added):
            return Place(hunk, number - hunk.line, number)
    return None


def best(new: Place, removed: Sequence[Place]) -> Match | None:
    text = new.hunk.added[new.at]
    keys = sorted(words(text), key=lambda word: (-len(word), word))[:3]
    is_small = len(new.hunk.removed) <= _SMALL_HUNK
    scored = []
    for old in removed:
        is_beside = is_small and old.hunk is new.hunk
        may_match = is_beside or any(map(old.hunk.removed[old.at].__contains__, keys))
        if may_match and (likeness := _likeness(old, new)):
            scored.append((likeness, old))
    if not scored:
        return None
    likeness, old = max(scored, key=lambda each: each[0])
    return Match(likeness, [old, *_joined(old, words(text))])


def in_same_position(new: Place, removed: Sequence[Place]) -> Place | None:
    """What stood where a rewritten line now stands."""
    hunk = new.hunk
    own = [old for old in removed if old.hunk is hunk and words(hunk.removed[old.at])]
    return own[new.at * len(own) // len(hunk.added)] if own else None


def _likeness(old: Place, new: Place) -> float:
    """Zero if they are not the same line. Above one if its neighbours are the same too."""
    before, after = words(old.hunk.removed[old.at]), words(new.hunk.added[new.at])
    alike = _overlap(before, after)
    if alike < _IN_PLACE:
        return 0
    near_old, near_new = _near(old.hunk.removed, old.at), _near(new.hunk.added, new.at)
    context = _overlap(near_old, near_new)
    if old.hunk is new.hunk and len(new.hunk.removed) <= _SMALL_HUNK:
        # A new line beside one that was only indented is not that line.
        is_taken = before != after and before in map(words, new.hunk.added)
        return 0 if is_taken else alike + 0.3 * context + 0.15
    if weight(before & after) < _TELLING and context < 0.5:
        return 0
    needed = _IN_FILE if old.hunk.path == new.hunk.path else _ELSEWHERE
    return alike + 0.3 * context if alike + 0.3 * context >= needed else 0


def _overlap(before: Words, after: Words) -> float:
    """High too where one is a part of the other, as when a line is wrapped or joined."""
    if not (shared := weight(before & after)):
        return 0
    smaller, larger = sorted((weight(before), weight(after)))
    return (shared / smaller + shared / larger) / 2


def _near(lines: list[str], at: int) -> Words:
    return words_in([*lines[max(0, at - 2) : at], *lines[at + 1 : at + 3]])


def _joined(old: Place, after: Words) -> list[Place]:
    """The lines beside `old` that hold the rest of the new line, and little else."""
    lines = old.hunk.removed
    missing = after - words(lines[old.at])
    found = []
    for at in range(max(0, old.at - _WRAPPED_LINES), min(len(lines), old.at + _WRAPPED_LINES + 1)):
        own = words(lines[at])
        if weight(own & missing) >= 4 and weight(own & after) >= 0.7 * weight(own):
            found.append(Place(old.hunk, at, old.number + at - old.at))
            missing -= own
    return found
