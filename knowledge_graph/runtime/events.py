"""The local log of what agents did: one JSON object a line, shared by all worktrees."""

from __future__ import annotations

import io
import os
import sys
import time

from knowledge_graph.runtime import jsonio, localfiles

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from io import FileIO
    from typing import Any, Required, TypedDict, TypeVar

    from knowledge_graph.runtime.project import Project

    class Event(TypedDict, total=False):
        """Other tools may write the log too, so `parse` vouches only for the required keys."""

        e: Required[str]  # kind
        p: Required[str]  # path; "" if none
        t: Required[int]  # seconds
        s: str  # session
        a: str  # subagent
        w: str  # worktree
        err: str
        cmd: str
        tool: str
        ids: dict[str, str]
        tokens: int
        via: str
        key: str  # of its text, in `delivered_texts`
        rule: str
        runs: list[list[str]]
        n: int  # how many edits a folded one stands for

    Result = TypeVar("Result")

LOG_FILE = "graph-events.jsonl"
PREVIOUS_FILE = "graph-events.previous.jsonl"
FULL_BYTES = 2_000_000
# Rotation ends a log with this line. What lands after it does not count, and is logged again.
SEAL = b'\n{"sealed":'
SEAL_REACH = 1_000_000  # Only writers that had the log open already can follow the seal.

READ = "r"
CREATED = "w:new"
EDITED = "w:edit"
FAILED = "f"  # err: masked error text; cmd: masked command, if it was one; tool: its name
LOADED = "i"  # the host loaded the node at p
DELIVERED = "d"  # ids: {entry id: digest}; tokens: size of the text; via: the hook moment
OPENED = "o"  # read through `kg read` or the MCP server; ids: as for DELIVERED
DENIED = "x"  # a command, an edit of p or the end of a turn was refused; rule: the rule's id
TOLD = "told"  # a check fired, and the agent was told; rule: its id, or the undone fix's hash
REPEATED = "again"  # the user said again what a rule says; rule: its id
CAUGHT = "kept"  # what the user told an agent became a local rule; rule: its id
PASSED = "ok"  # a command that had failed has passed; runs: what it checks, as in `commands.runs`
MOVED = "moved"  # the agent entered the worktree w, or left for the main checkout
WRITES = (CREATED, EDITED)
WORK = (READ, *WRITES, FAILED)

# What touches more files is a checkout, a formatter or a glob, and says nothing of them.
MOST_FILES_AT_ONCE = 20

_WRITES_BYTES = 256_000
_YEAR_2920 = 3e10  # Windows cannot show a date much after it.


def log_path(project: Project) -> str:
    return os.path.join(project.data, LOG_FILE)


def previous_path(project: Project) -> str:
    return os.path.join(project.data, PREVIOUS_FILE)


def new(kind: str, path: str, **fields: object) -> Event:
    """An event dated now. Fields with no value are left out."""
    given: Any = {name: value for name, value in fields.items() if value}
    event: Event = {"e": kind, "p": path, "t": int(time.time())} | given
    return event


def append(project: Project, events: list[Event]) -> None:
    """Log each event exactly once, without waiting for a rotation that may be under way."""
    lines = [jsonio.dumps(event) for event in events]
    while lines:
        project.make_data_folder()
        with localfiles.open_to_append(log_path(project)) as log:
            localfiles.write_lines(log, lines)
            if not _came_too_late(log, log_path(project)):
                return


def _came_too_late(log: FileIO, path: str) -> bool:
    """Whether the log was rotated and sealed between our opening it and our write."""
    try:
        if os.path.samestat(os.fstat(log.fileno()), os.stat(path)):
            return False
    except FileNotFoundError:
        pass
    end = log.tell()
    return SEAL in log.read(end - log.seek(max(0, end - SEAL_REACH)))


def is_full(project: Project) -> bool:
    return localfiles.size(log_path(project)) > FULL_BYTES


def recent(project: Project, size: int = 64_000, holding: bytes = b"") -> list[Event]:
    """The events in the last `size` bytes, oldest first: the same cost for a log of any length."""
    return list(in_text(between_rotations(project, lambda: _tail(project, size)), holding))


def writes_of(project: Project, session: str) -> list[Event]:
    """The session's recent writes, oldest first."""
    log = recent(project, _WRITES_BYTES)
    return [event for event in log if event["e"] in WRITES and event.get("s") == session]


def read_all(project: Project) -> Iterator[Event]:
    """Every event of the previous log and the present one, oldest first."""
    return in_text(between_rotations(project, lambda: _tail(project, sys.maxsize)))


def _tail(project: Project, size: int) -> bytes:
    text = localfiles.read(log_path(project), size)
    if len(text) < size:
        earlier = localfiles.read(previous_path(project), size).partition(SEAL)[0]
        text = b"\n".join((earlier, text))[-size:]
    return text


def between_rotations(project: Project, read: Callable[[], Result]) -> Result:
    """What `read` gives when no rotation moves events from under it."""
    while True:
        before = localfiles.stamp(previous_path(project))
        result = read()
        if localfiles.stamp(previous_path(project)) == before:
            return result


def in_text(text: bytes, holding: bytes = b"") -> Iterator[Event]:
    """The events on the lines with `holding`. Skipping the rest unparsed is what makes it quick."""
    return (event for line in io.BytesIO(text) if holding in line and (event := parse(line)))


def parse(line: bytes) -> Event | None:
    """The event on a line, or None for junk, which costs that line alone."""
    event: Any = localfiles.parse_object(line)
    event.setdefault("p", "")
    well_formed = (
        isinstance(event.get("e"), str)
        and isinstance(event["p"], str)
        and isinstance(event.get("t"), (int, float))
        and 0 <= event["t"] < _YEAR_2920
    )
    return event if well_formed else None
