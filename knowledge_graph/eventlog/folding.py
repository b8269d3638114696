"""Folding the previous log, in steps that each happen whole or not at all."""

from __future__ import annotations

import os
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from itertools import accumulate, takewhile

from knowledge_graph.core.files import write_whole
from knowledge_graph.eventlog import burst_tables, folded
from knowledge_graph.runtime import events, jsonio, localfiles
from knowledge_graph.runtime.project import Project, module_of

KEPT_BYTES = 10_000_000  # of bursts, and as many again of outcomes
BATCH_BYTES = 4_000_000
SAVE_SECONDS = 10  # A refresh has a time limit, and a huge log must get folded all the same.

_LONGEST_LINE = 1_000_000


def fold(project: Project, seal: str) -> None:
    """Fold what is left of the previous log, which ends with `seal`."""
    if (start := folded.progress(project).start_in(seal)) is None:
        return
    done, text = folded.read(project)
    if not text and os.path.isfile(path := folded.path(project)) and os.path.getsize(path):
        raise OSError(f"{path} cannot be read, so it was left alone and nothing was folded")
    kept = list(events.in_text(text, b'"e"'))
    with closing(sqlite3.connect(":memory:")) as db:
        db.executescript(burst_tables.SCHEMA)
        burst_tables.load(db, text)
        saved = time.monotonic()
        for batch, resume in _batches(project, start):
            burst_tables.learn(db, batch)
            kept = _outcomes([*kept, *batch])
            done = done._replace(seal=seal, resume=resume, events=done.events + len(batch))
            if resume is None or time.monotonic() - saved >= SAVE_SECONDS:
                lines = _newest_lines(kept)
                kept = kept[len(kept) - len(lines) :]
                _save(project, done, [*_newest_lines(burst_tables.records(db)), *lines])
                saved = time.monotonic()


def _batches(project: Project, start: int) -> Iterator[tuple[list[events.Event], int | None]]:
    """Events up to the seal, each batch with the place after it. The last has None."""
    with open(events.previous_path(project), "rb") as log:
        log.seek(max(0, start))
        while True:
            lines = log.readlines(BATCH_BYTES)
            counted = list(takewhile(lambda line: not line.startswith(events.SEAL[1:]), lines))
            is_last = not lines or len(counted) < len(lines)
            yield list(filter(None, map(events.parse, counted))), None if is_last else log.tell()
            if is_last:
                return


def _outcomes(log: list[events.Event]) -> list[events.Event]:
    kept = []
    # By session and module, the first edit since the session was last given something.
    first_edits: dict[str, dict[str, events.Event]] = {}
    for event in (each for each in log if each["e"] != events.READ):
        session = str(event.get("s"))
        if event["e"] in (events.DELIVERED, events.LOADED):
            first_edits[session] = {}
        if event["e"] not in events.WRITES:
            kept.append(event)
        elif session in first_edits:
            first = first_edits[session].setdefault(module_of(event["p"]), event)
            if first is event:
                kept.append(event)
            else:
                first["n"] = folded.times(first) + folded.times(event)
    return kept


def _newest_lines(records: Iterable[object]) -> list[str]:
    lines = [_line(record) for record in records]
    sizes = accumulate(map(len, reversed(lines)))
    return lines[len(lines) - sum(size <= KEPT_BYTES for size in sizes) :]


def _line(record: object) -> str:
    """Empty for what only another tool could have logged: NaN, deep nesting, or a huge text."""
    with suppress(ValueError, RecursionError):
        if len(text := jsonio.dumps(record)) <= _LONGEST_LINE:
            return text + "\n"
    return ""


def _save(project: Project, done: folded.Progress, lines: list[str]) -> None:
    path = folded.path(project)
    if os.path.islink(path) or not os.path.exists(path):
        localfiles.replace(path, "")  # `write_whole` keeps a file's mode, and follows a link.
    write_whole(path, "".join([_line(done._asdict()), *lines]).encode())
