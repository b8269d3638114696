"""Reading what is kept of old events: their bursts, and their outcomes. It cannot be rebuilt.

An outcome is an event by which rules are judged: anything but a read, less the edits of sessions
that were given nothing. docs/formats.md has the format.
"""

from __future__ import annotations

import io
import os
from collections import deque
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from knowledge_graph.runtime import events, localfiles
from knowledge_graph.runtime.project import Project

FILE = "folded.jsonl"
VERSION = 1
LATEST = 10_000

# Of a log that no refresh has rotated.
_LATEST_BYTES = 10_000_000
_HEADER_BYTES = 1000


class Progress(NamedTuple):
    """The file's first line."""

    version: int = VERSION
    seal: str = ""  # of the log that was folded last
    resume: int | None = None  # where in that log to go on, if folding was interrupted
    events: int = 0  # how many were ever folded

    def start_in(self, seal: str) -> int | None:
        """Where folding is to start in the log with this seal; None if it is done."""
        return self.resume if seal and seal == self.seal else 0


def path(project: Project) -> str:
    return os.path.join(project.data, FILE)


def stamp(project: Project) -> str:
    """A value that changes with the events, wherever they are."""
    files = (events.log_path(project), events.previous_path(project), path(project))
    return " ".join(map(localfiles.stamp, files))


def progress(project: Project) -> Progress:
    return _progress(localfiles.read(path(project), first=_HEADER_BYTES))


def read(project: Project) -> tuple[Progress, bytes]:
    """No text if it is in a format that we do not know."""
    text = localfiles.read(path(project))
    done = _progress(text)
    return done, text if done.version == VERSION else b""


def outcomes(project: Project) -> Iterator[events.Event]:
    """The folded outcomes and then every event since, oldest first."""
    return filter(None, map(events.parse, _lines(project, b'"e"')))


def latest(project: Project, kind: str) -> list[events.Event]:
    """The last LATEST failures or deliveries, folded or not, oldest first."""
    lines = deque(_lines(project, f'"{kind}"'.encode(), _LATEST_BYTES), LATEST)
    return [event for event in map(events.parse, lines) if event and event["e"] == kind]


def of_rules(project: Project) -> list[events.Event]:
    """The last LATEST events that name a `rule`, folded or not, oldest first."""
    lines = deque(_lines(project, b'"rule"', _LATEST_BYTES), LATEST)
    return [event for event in map(events.parse, lines) if event and "rule" in event]


def times(event: events.Event) -> int:
    """How many edits in one module a folded edit stands for."""
    return count if isinstance(count := event.get("n"), int) else 1


def seal_of(project: Project) -> str:
    """The name that the previous log was sealed with; empty if it has none."""
    tail = localfiles.read(events.previous_path(project), events.SEAL_REACH)
    return tail.partition(events.SEAL)[2].partition(b"}")[0].decode("ascii", "replace").strip('"')


def _progress(text: bytes) -> Progress:
    header = localfiles.parse_object(text[:_HEADER_BYTES].partition(b"\n")[0])
    version, seal, resume, count = map(header.get, Progress._fields)
    if not isinstance(version, int):
        return Progress()
    if isinstance(seal, str) and isinstance(count, int) and isinstance(resume, int | None):
        return Progress(version, seal, resume, count)
    return Progress(version)


def _lines(project: Project, holding: bytes, last: int | None = None) -> Iterator[bytes]:
    def texts() -> tuple[bytes, bytes, bytes]:
        done, text = read(project)
        rest = _not_yet_folded(project, done, last)
        return text, rest, localfiles.read(events.log_path(project), last)

    lines = chain.from_iterable(map(io.BytesIO, events.between_rotations(project, texts)))
    return (line for line in lines if holding in line)


def _not_yet_folded(project: Project, done: Progress, last: int | None) -> bytes:
    """What a rotation that is under way, or was killed, has left of the previous log."""
    if (start := done.start_in(seal_of(project))) is None:
        return b""
    left = localfiles.size(events.previous_path(project)) - start
    text = localfiles.read(events.previous_path(project), min(left, last or left))
    return (b"\n" + text).partition(events.SEAL)[0]
