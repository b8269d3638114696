"""Where to look for what a commit's new line was before."""

import os
from collections.abc import Iterator

from knowledge_graph.mining.reasons import commits, likeness, messages
from knowledge_graph.mining.reasons.commits import UNCOMMITTED, Commit
from knowledge_graph.mining.reasons.likeness import Match, Place
from knowledge_graph.runtime import git
from knowledge_graph.runtime.guard.hunks import Hunk

_GOOD_MATCH = 1.0
_LARGE_COMMIT, _SWEEP = 60, 300
_TELLING_COPY = 30


class Sources:
    """The removed lines that a commit's new ones may come from. Each diff is read on first need."""

    def __init__(self, commit: Commit, path: str, own: list[Hunk]) -> None:
        self.commit = commit
        self.own_removed = likeness.removed_places(own)
        self._unread = self._diffs(path)
        self._read: list[tuple[str, list[Place]]] = []

    def best(self, new: Place) -> tuple[str, Match] | None:
        """The commit in which the line's earlier form stands, and where."""
        best: tuple[str, Match] | None = None
        for parent, removed in self._all():
            match = likeness.best(new, removed)
            if match and (not best or match.likeness > best[1].likeness):
                best = parent, match
            if best and best[1].likeness >= _GOOD_MATCH:
                break
        return best

    def _all(self) -> Iterator[tuple[str, list[Place]]]:
        yield from self._read
        for each in self._unread:
            self._read.append(each)
            yield each

    def _diffs(self, path: str) -> Iterator[tuple[str, list[Place]]]:
        commit = self.commit
        for parent in commit.parents[:1]:
            yield parent, self.own_removed
            if not commit.changed or commit.hash == UNCOMMITTED:
                yield parent, likeness.removed_places(commit.diff())
        if len(commit.parents) == 1 and commit.size > _SWEEP:
            # A large move is sometimes made in two commits: one deletes, and the next adds.
            previous = commits.read(commit.folder, commit.parents[0])
            for parent in previous.parents[:1]:
                yield parent, likeness.removed_places(previous.changed)
        for parent in commit.parents[1:]:
            yield parent, likeness.removed_places(commit.diff(path, parent=parent))
        # What a revert adds is what the reverted commit removed.
        for name in messages.reverted(commit.body)[:3]:
            if full := commits.resolve(commit.folder, name):
                undone = commits.read(commit.folder, full)
                for parent in undone.parents[:1]:
                    yield parent, likeness.removed_places(undone.diff(path))


def copied_from(commit: Commit, new: Place) -> tuple[str, int] | None:
    """The one place that had this line already, as when code is copied and deleted later."""
    text = new.hunk.added[new.at].strip()
    if commit.size <= _LARGE_COMMIT or len(text) < _TELLING_COPY or not text.isprintable():
        return None
    parent, kind = commit.parents[0], f"*{os.path.splitext(new.hunk.path)[1]}"
    search = ("grep", "-nzIF", "--no-column", "-e", text, parent, "--", kind)
    found = git.ask(commit.folder, *search).split("\0")
    return (found[0].removeprefix(f"{parent}:"), int(found[1])) if len(found) == 3 else None
