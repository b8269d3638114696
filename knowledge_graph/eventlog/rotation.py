"""Rotating a full log: rename it, seal it, fold it. The next run finishes what a kill left.

Hooks take no lock. One that opened the log before the rename still writes to it: before the seal
its events are folded with the rest, and after the seal it notices and logs them again.
"""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress

from knowledge_graph.core import locks
from knowledge_graph.eventlog import folded, folding
from knowledge_graph.runtime import events, faults, formats, jsonio, localfiles
from knowledge_graph.runtime.project import Project

_LOCK = "events"


@contextmanager
def settled(project: Project) -> Iterator[None]:
    """Rotate if it is due. Inside, each event is either folded or in the present log."""
    with locks.of_project(project, _LOCK):
        if folded.progress(project).version != folded.VERSION:
            faults.record(project, "folding events", formats.NewerFormatError(folded.FILE))
        else:
            _finish(project)
            if events.is_full(project):
                _rotate(project)
        yield


def held_off(project: Project) -> AbstractContextManager[object]:
    """While it is held, no events move from the log to the fold. Do not open the index inside."""
    return locks.of_project(project, _LOCK, reentrant=True)


def _rotate(project: Project) -> None:
    # On Windows a program may hold the log open for long. The next refresh tries again.
    with suppress(PermissionError):
        log, previous = events.log_path(project), events.previous_path(project)
        localfiles.patiently(lambda: os.replace(log, previous))
        localfiles.open_to_append(log).close()
    _finish(project)


def _finish(project: Project) -> None:
    previous = events.previous_path(project)
    if not os.path.isfile(previous) or os.path.islink(previous):
        return
    seal = folded.seal_of(project) or _seal(previous)
    folding.fold(project, seal)
    # It stays for those who ask what happened lately, and they need no more than this.
    if localfiles.size(previous) > 2 * events.FULL_BYTES:
        tail = localfiles.read(previous, events.FULL_BYTES).partition(events.SEAL)[0]
        kept = tail.partition(b"\n")[2].decode("utf-8", "replace")
        localfiles.replace(previous, f"{kept}{_seal_line(seal)}\n")


def _seal(log: str) -> str:
    seal = os.urandom(8).hex()
    localfiles.append_lines(log, [_seal_line(seal)])
    return seal


def _seal_line(seal: str) -> str:
    return "\n" + jsonio.dumps({"sealed": seal})
