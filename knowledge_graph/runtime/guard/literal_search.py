"""Finding the added lines that hold a literal, in a change too large to compare line by line."""

from __future__ import annotations

import time

from knowledge_graph.runtime.guard.hunks import Hunk

_SECONDS = 0.5
_MOST_LINES = 10_000  # that hold one literal
_MARGIN = 1_000  # of a longer line, on each side of the literal


def added_lines(path: str, old: str, new: str, literals: list[str]) -> list[Hunk]:
    """A hunk for the first line of `new` that holds each literal and is not in `old`."""
    deadline = time.monotonic() + _SECONDS
    found = []
    for literal in literals:
        if time.monotonic() < deadline and (place := _first_added(old, new, literal)):
            start, line = place
            found.append(Hunk(path, added=[line], line=new.count("\n", 0, start) + 1))
    return found


def _first_added(old: str, new: str, literal: str) -> tuple[int, str] | None:
    after = _holding(new, literal)
    before = _holding(old, literal) if after else []
    if len(before) == _MOST_LINES:
        return None  # Any line could be among those that were not read.
    known = {line for _, line in before}
    return next(((start, line) for start, line in after if line not in known), None)


def _holding(text: str, literal: str) -> list[tuple[int, str]]:
    """Where each line with `literal` starts, and its text."""
    found: list[tuple[int, str]] = []
    at = text.find(literal)
    while at >= 0 and len(found) < _MOST_LINES:
        before = text[max(0, at - _MARGIN) : at].rpartition("\n")[2]
        rest = text[at : at + _MARGIN].partition("\n")[0]
        found.append((at - len(before), (before + rest).strip()))
        at = text.find(literal, at + max(1, len(rest)))
    return found
