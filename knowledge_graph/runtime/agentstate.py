"""What each agent has in its context, and how much each session has done.

Hooks of parallel tool calls run at once, so both are files that are only appended to.
"""

from __future__ import annotations

import os
import time

from knowledge_graph.runtime import events, jsonio, localfiles

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any, TypedDict

    from knowledge_graph.runtime.guard.solutions import Error
    from knowledge_graph.runtime.project import Project

    Key = tuple[str, ...]

    class Step(TypedDict, total=False):
        """A failure has `errors`, and `runs` or `path`. An edit has `path` and `how`."""

        t: int
        errors: list[Error]
        runs: list[list[str]]
        path: str
        how: str


FOLDER = "agents"

_KEPT_SECONDS = 14 * 24 * 3600
_TALLY_BYTES = 8000
_TRAIL_BYTES = 64_000


class Seen:
    """Keys, such as `("node", path)`, for what one agent has had since its last compaction."""

    def __init__(self, project: Project, session: str, agent: str = "") -> None:
        self._project = project
        self._path = path_of(project, f"{session}-{agent}" if agent else session, "seen")
        self._text = self._read()

    def __contains__(self, key: Key) -> bool:
        return f"{jsonio.dumps(key)}\t" in self._text

    def claim(self, keys: Iterable[Key]) -> list[Key]:
        """Add the keys, and return the new ones. Of racing hooks, only the first gets each."""
        new = {key: f"{jsonio.dumps(key)}\t" for key in keys if key not in self}
        if not new:
            return []
        claimant = os.urandom(4).hex()
        self._project.make_data_folder(FOLDER)
        localfiles.append_lines(self._path, [start + claimant for start in new.values()])
        self._text = self._read()
        first = {key: self._text.partition(start)[2][:8] for key, start in new.items()}
        return [key for key in new if first[key] == claimant]

    def values(self, kind: str) -> list[str]:
        """The second part of each key of this kind, latest first."""
        found = []
        for line in reversed(self._text.splitlines()):
            if line.startswith(f'["{kind}","') and "\t" in line:
                found.append(jsonio.loads(line.partition("\t")[0])[1])
        return list(dict.fromkeys(found))

    def clear(self) -> None:
        if self._text:
            localfiles.replace(self._path, "")
        self._text = ""

    def _read(self) -> str:
        return localfiles.read(self._path).decode("ascii", "replace")


class Tally:
    """The kinds of a session's latest events, its subagents' too, with marks of ours between."""

    def __init__(self, project: Project, session: str) -> None:
        self._project = project
        self._path = path_of(project, session, "tally")

    def add(self, *words: str) -> None:
        if words:
            self._project.make_data_folder(FOLDER)
            localfiles.append_lines(self._path, list(words))

    def since(self, mark: str = "") -> list[str]:
        """The kinds of the events after the last `mark`; all of them if it was never made."""
        words = localfiles.read(self._path, _TALLY_BYTES).decode("ascii", "replace").split()
        start = len(words) - words[::-1].index(mark) if mark in words else 0
        return [word for word in words[start:] if word in events.WORK]

    def writes_since(self, mark: str) -> int:
        return sum(kind in events.WRITES for kind in self.since(mark))

    def last_time(self) -> float:
        return os.path.getmtime(self._path) if os.path.exists(self._path) else 0


class Trail:
    """A session's unsolved failures in one checkout and its edits since, each with its time `t`."""

    def __init__(self, project: Project, session: str) -> None:
        self._project = project
        self._path = path_of(project, f"{session}-{project.worktree}", "trail")

    def is_open(self) -> bool:
        return os.path.exists(self._path)

    def add(self, *steps: Step) -> None:
        self._project.make_data_folder(FOLDER)
        now = {"t": int(time.time())}
        localfiles.append_lines(self._path, [jsonio.dumps({**now, **step}) for step in steps])

    def steps(self) -> list[Step]:
        lines = localfiles.read(self._path, _TRAIL_BYTES).splitlines()
        found: Iterable[Any] = map(localfiles.parse_object, lines)
        return [step for step in found if "t" in step]

    def replace(self, steps: list[Step]) -> None:
        if steps:
            localfiles.replace(self._path, "".join(jsonio.dumps(step) + "\n" for step in steps))
        elif self.is_open():
            os.unlink(self._path)


class Marks:
    """A session's latest word on each of some rules, such as that its step is owed."""

    def __init__(self, project: Project, session: str, kind: str) -> None:
        self._project = project
        self._path = path_of(project, session, kind)

    def exist(self) -> bool:
        return os.path.exists(self._path)

    def set(self, rule: str, state: str, path: str = "") -> None:
        self._project.make_data_folder(FOLDER)
        mark = {"rule": rule, "state": state, "path": path}
        localfiles.append_lines(self._path, [jsonio.dumps(mark)])

    def latest(self) -> dict[str, tuple[str, str]]:
        """By the rule's id, its state and the path that it was about."""
        marks = map(localfiles.parse_object, localfiles.read(self._path).splitlines())
        return {mark["rule"]: (mark["state"], mark["path"]) for mark in marks if mark}

    def clear(self) -> None:
        try:
            os.unlink(self._path)
        except FileNotFoundError:
            pass


def remove_old(project: Project) -> None:
    """A session that is resumed after this only hears some things a second time."""
    oldest = time.time() - _KEPT_SECONDS
    for file in list(os.scandir(project.make_data_folder(FOLDER))):
        try:
            if file.stat(follow_symlinks=False).st_mtime < oldest:
                os.unlink(file.path)
            elif file.name.endswith((".tally", ".trail")):
                localfiles.keep_last(file.path, _TRAIL_BYTES)
        except (FileNotFoundError, PermissionError):
            pass  # Another session started at the same moment, or on Windows has it open.


def path_of(project: Project, name: str, extension: str) -> str:
    safe = "".join(c if c.isascii() and c.isalnum() else "-" for c in name[:160])
    return os.path.join(project.data, FOLDER, f"{safe or 'unknown'}.{extension}")
