"""Bursts: the files that one session edited within ten minutes, and what it read before each."""

from __future__ import annotations

import io
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from knowledge_graph.core.files import printable
from knowledge_graph.runtime import events, localfiles
from knowledge_graph.runtime.project import module_of

WINDOW_SECONDS = 600
KEPT_BURSTS = 5000
TABLES = ("bursts", "burst_files", "burst_reads", "latest_reads")

_READS_BEFORE_AN_EDIT = 20
_KEPT_READS = 20_000

SCHEMA = """
CREATE TABLE bursts (id INTEGER PRIMARY KEY, session TEXT NOT NULL, time INTEGER NOT NULL);
CREATE INDEX bursts_by_session ON bursts (session, time);
CREATE TABLE burst_files (
    burst_id INTEGER, path TEXT, module TEXT NOT NULL, PRIMARY KEY (burst_id, path)
) WITHOUT ROWID;
CREATE INDEX burst_files_by_module ON burst_files (module, burst_id);
CREATE TABLE burst_reads (  -- `read` was read shortly before the burst's first edit of `path`
    burst_id INTEGER, path TEXT, read TEXT, PRIMARY KEY (burst_id, path, read)
) WITHOUT ROWID;
CREATE TABLE latest_reads (  -- those that an edit may yet follow
    session TEXT, path TEXT, time INTEGER NOT NULL, UNIQUE (session, path)
);
CREATE INDEX latest_reads_by_time ON latest_reads (session, time);
"""


def learn(db: sqlite3.Connection, batch: Iterable[events.Event]) -> None:
    for event in batch:
        session = printable(str(event.get("s", "")))
        _add(db, event["e"], session, printable(event["p"]), int(event["t"]))
    _forget_old(db)


def records(db: sqlite3.Connection) -> Iterator[dict[str, Any]]:
    """The tables as folded events hold them, oldest first."""
    for number, session, time in db.execute("SELECT * FROM bursts ORDER BY id"):
        files = db.execute("SELECT path FROM burst_files WHERE burst_id = ?", (number,))
        edits: dict[str, list[int]] = {path: [] for (path,) in files}
        reads: dict[str, int] = {}
        for _, path, read in db.execute("SELECT * FROM burst_reads WHERE burst_id = ?", (number,)):
            edits[path].append(reads.setdefault(read, len(reads)))
        yield {"burst": number, "s": session, "t": time, "reads": list(reads), "edits": edits}
    for session, path, time in db.execute("SELECT * FROM latest_reads ORDER BY rowid"):
        yield {"read": path, "s": session, "t": time}


def load(db: sqlite3.Connection, text: bytes) -> None:
    """Replace the tables' rows with the `records` among these lines. Damage costs only its line."""
    for table in TABLES:
        db.execute(f"DELETE FROM {table}")
    for line in io.BytesIO(text):
        with suppress(LookupError, TypeError, ValueError, AttributeError, ArithmeticError):
            if line.startswith(b'{"burst"'):
                _load_burst(db, localfiles.parse_object(line))
            elif line.startswith(b'{"read"'):
                read = localfiles.parse_object(line)
                _add(db, events.READ, str(read["s"]), read["read"], int(read["t"]))


def _load_burst(db: sqlite3.Connection, burst: dict[str, Any]) -> None:
    number, names = int(burst["burst"]), [str(name) for name in burst["reads"]]
    edits = {path: places for path, places in burst["edits"].items() if _is_inside(path)}
    reads = [(number, path, names[place]) for path, places in edits.items() for place in places]
    files = [(number, path, module_of(path)) for path in edits]
    bursts = [(number, str(burst["s"]), int(burst["t"]))]
    for table, rows in (("bursts", bursts), ("burst_files", files), ("burst_reads", reads)):
        db.executemany(f"INSERT OR IGNORE INTO {table} VALUES (?, ?, ?)", rows)


def _is_inside(path: str) -> bool:
    """Old logs and other tools may name a path that is not the project's."""
    return {"", ".", "..", ".git"}.isdisjoint(path.split("/"))


def _add(db: sqlite3.Connection, kind: str, session: str, path: str, time: int) -> None:
    if not _is_inside(path):
        return
    if kind == events.READ:
        db.execute("INSERT OR REPLACE INTO latest_reads VALUES (?, ?, ?)", (session, path, time))
    elif kind in events.WRITES:
        _add_edit(db, session, path, time)


def _add_edit(db: sqlite3.Connection, session: str, path: str, time: int) -> None:
    window = (session, time - WINDOW_SECONDS, time)
    within = "session = ? AND time BETWEEN ? AND ?"
    found = db.execute(f"SELECT id FROM bursts WHERE {within}", window).fetchone()
    start = "INSERT INTO bursts VALUES (NULL, ?, ?)"
    burst_id = found[0] if found else db.execute(start, (session, time)).lastrowid
    row = (burst_id, path, module_of(path))
    if db.execute("INSERT OR IGNORE INTO burst_files VALUES (?, ?, ?)", row).rowcount:
        db.execute(
            f"INSERT OR IGNORE INTO burst_reads SELECT ?, ?, path FROM latest_reads WHERE {within}"
            " AND path != ? ORDER BY time DESC, rowid DESC LIMIT ?",
            (burst_id, path, *window, path, _READS_BEFORE_AN_EDIT),
        )


def _forget_old(db: sqlite3.Connection) -> None:
    last_old = db.execute("SELECT coalesce(max(id), 0) FROM bursts").fetchone()[0] - KEPT_BURSTS
    for table, key in (("bursts", "id"), ("burst_files", "burst_id"), ("burst_reads", "burst_id")):
        db.execute(f"DELETE FROM {table} WHERE {key} <= ?", (last_old,))
    latest = "SELECT time FROM latest_reads ORDER BY rowid DESC LIMIT 1"
    db.execute(f"DELETE FROM latest_reads WHERE time < ({latest}) - ?", (WINDOW_SECONDS,))
    newest = "SELECT max(rowid) FROM latest_reads"
    db.execute(f"DELETE FROM latest_reads WHERE rowid <= ({newest}) - ?", (_KEPT_READS,))
