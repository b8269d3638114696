"""Following lines back through every commit that changed them.

Blame names the last such commit. Its diff shows what the line was before, in any file, and blame
goes on from there. Each word of today's line is credited to the commit that brought it.
"""

import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from knowledge_graph.mining import gitlog
from knowledge_graph.mining.reasons import commits, likeness
from knowledge_graph.mining.reasons.commits import UNCOMMITTED, Commit
from knowledge_graph.mining.reasons.likeness import Place, Words
from knowledge_graph.mining.reasons.sources import Sources, copied_from
from knowledge_graph.runtime import git
from knowledge_graph.runtime.guard import hunks
from knowledge_graph.runtime.guard.hunks import Hunk

SECONDS = 20

# How far to trust what lies behind a line that was rewritten, or found in another place too.
_REWRITTEN, _COPIED, _LEAST_TRUST = 0.4, 0.7, 0.25
_FEW_LINES = 3
_BLAMED = re.compile(
    r"^([0-9a-f]{40,}) (\d+) (\d+).*\n(?:[^\t].*\n)*?filename (.*)\n\t", re.MULTILINE
)


class Line(NamedTuple):
    """A line that was asked about, as it stood at some time."""

    number: int
    words: Words  # those of today's line that it has
    trust: float = 1


class Touch(NamedTuple):
    """What a commit did to one line."""

    line: Line
    written: Words
    dropped: Words
    is_new: bool


@dataclass
class Trail:
    commits: dict[str, Commit] = field(default_factory=dict)
    touches: dict[str, list[Touch]] = field(default_factory=dict)  # by commit, the latest first
    cut_off_at: str = ""  # the commit at which a shallow clone ends
    failure: str = ""  # what git said when it could go no further
    timed_out: bool = False


class _Spot(NamedTuple):
    commit: str
    path: str


def follow(folder: str, path: str, lines: Mapping[int, str]) -> Trail:
    """`lines` are the texts by number, as they are in the working tree."""
    return _Walk(folder, len(lines)).run(path, lines)


class _Walk:
    def __init__(self, folder: str, count: int) -> None:
        self.folder = folder
        self.looks_for_copies = count <= _FEW_LINES
        self.boundary = gitlog.shallow_boundary(folder)
        self.deadline = time.monotonic() + SECONDS
        self.trail = Trail()
        self.waiting: dict[_Spot, list[Line]] = {}

    def run(self, path: str, texts: Mapping[int, str]) -> Trail:
        lines = [Line(number, likeness.words(text)) for number, text in texts.items()]
        is_tracked = git.ask(self.folder, "ls-files", "--", f":(literal){path}")
        if is_tracked and git.head(self.folder):
            self.waiting[_Spot(UNCOMMITTED, path)] = lines
        else:
            added = [texts.get(number, "") for number in range(min(texts), max(texts) + 1)]
            self._step(self._commit(UNCOMMITTED), path, lines, Hunk(path, (), added, min(texts)))
        while self.waiting and not self._is_late():
            # The spot with most to explain goes first, in case time runs out.
            spot = max(self.waiting, key=lambda each: sum(x.trust for x in self.waiting[each]))
            for (name, old_path), blamed in self._blame(spot, self.waiting.pop(spot)).items():
                if name in self.boundary:
                    self.trail.cut_off_at = name
                elif not self._is_late():
                    self._step(self._commit(name), old_path, blamed)
        return self.trail

    def _is_late(self) -> bool:
        self.trail.timed_out = bool(self.trail.touches) and time.monotonic() > self.deadline
        return self.trail.timed_out

    def _commit(self, name: str) -> Commit:
        if name not in self.trail.commits:
            self.trail.commits[name] = commits.read(self.folder, name)
        return self.trail.commits[name]

    def _blame(self, spot: _Spot, lines: list[Line]) -> dict[_Spot, list[Line]]:
        """The lines by the commit that last changed them, as that commit numbered them."""
        by_number: dict[int, list[Line]] = {}
        for line in lines:
            by_number.setdefault(line.number, []).append(line)
        options = ("-w", "--line-porcelain", "--no-textconv", "--no-ignore-revs-file")
        start = [spot.commit] if spot.commit != UNCOMMITTED else []
        command = ("blame", *options, *_ranges(sorted(by_number)), *start, "--", spot.path)
        try:
            output = git.run(self.folder, *command)
        except git.GitError as error:
            self.trail.failure = str(error)
            return {}
        found: dict[_Spot, list[Line]] = {}
        for name, then, now, path in _BLAMED.findall(output):
            spot = _Spot(name if name.strip("0") else UNCOMMITTED, hunks.unquoted(path))
            for line in by_number[int(now)]:
                found.setdefault(spot, []).append(line._replace(number=int(then)))
        return found

    def _step(self, commit: Commit, path: str, lines: list[Line], new: Hunk | None = None) -> None:
        """Credit `commit` with what it did to `lines`, and queue what they were before."""
        own = [new] if new else commit.changed or commit.diff(path)
        sources = Sources(commit, path, own)
        for line in lines:
            place = likeness.added_place(own, path, line.number)
            touch = self._trace(sources, line, place) if place else _born(line)
            self.trail.touches.setdefault(commit.hash, []).append(touch)

    def _trace(self, sources: Sources, line: Line, new: Place) -> Touch:
        commit = sources.commit
        if not line.words and len(self.trail.touches) > 1:
            # Nothing of today's line is older, so this commit only wrote what it replaced.
            return _born(line._replace(trust=min(line.trust, _REWRITTEN)))
        if found := sources.best(new):
            parent, match = found
            before = likeness.words_in(old.hunk.removed[old.at] for old in match.places)
            for old in match.places:
                kept = line.words & likeness.words(old.hunk.removed[old.at])
                self._queue(parent, old.hunk.path, Line(old.number, kept, line.trust))
            # What is in the lines around was wrapped, and not dropped.
            after = likeness.words_in(new.hunk.added[max(0, new.at - 4) : new.at + 5])
            return Touch(line, line.words - before, before - after, is_new=False)
        if not commit.parents:
            return _born(line)
        if self.looks_for_copies and (copy := copied_from(commit, new)):
            copied = line._replace(number=copy[1], trust=line.trust * _COPIED)
            self._queue(commit.parents[0], copy[0], copied)
        elif old_place := likeness.in_same_position(new, sources.own_removed):
            kept = line.words & likeness.words(new.hunk.removed[old_place.at])
            rewritten = Line(old_place.number, kept, line.trust * _REWRITTEN)
            self._queue(commit.parents[0], new.hunk.path, rewritten)
        return _born(line)

    def _queue(self, commit: str, path: str, line: Line) -> None:
        if line.trust >= _LEAST_TRUST:
            self.waiting.setdefault(_Spot(commit, path), []).append(line)


def _born(line: Line) -> Touch:
    return Touch(line, line.words, frozenset(), is_new=True)


def _ranges(numbers: list[int]) -> list[str]:
    wanted = set(numbers)
    firsts = [number for number in numbers if number - 1 not in wanted]
    lasts = [number for number in numbers if number + 1 not in wanted]
    return [f"-L{first},{last}" for first, last in zip(firsts, lasts, strict=True)]
