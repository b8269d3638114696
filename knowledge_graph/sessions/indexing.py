"""The index of a project's sessions, in the user's data folder, and keeping it current."""

import json
import os
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, closing, nullcontext
from pathlib import Path

from knowledge_graph.core import index, locks
from knowledge_graph.core.files import printable
from knowledge_graph.documents import store, vectors
from knowledge_graph.runtime import lookup, userdata
from knowledge_graph.runtime.project import Project, below
from knowledge_graph.runtime.text import masking
from knowledge_graph.runtime.transcripts import consent, keeping
from knowledge_graph.runtime.transcripts.rows import Rows
from knowledge_graph.runtime.transcripts.turns import Turn
from knowledge_graph.sessions import archive, discovery, passages
from knowledge_graph.sessions.discovery import Source

KIND = "session"
INDEX_FILE = "sessions.sqlite"

_SCHEMA = f"""
-- Masking, version {masking.VERSION}: what an earlier one kept is masked again.
-- Turns, version 1: count up when what is kept of a turn changes, or how it is cut into passages.
CREATE TABLE transcripts (
    key TEXT PRIMARY KEY, session TEXT, agent TEXT, host TEXT, branch TEXT, path TEXT, stamp TEXT,
    restart INTEGER, opening INTEGER, problem TEXT
);
CREATE INDEX transcripts_by_session ON transcripts (session);
-- In order of id, a session's turns give its document's passages: `passages` of them each.
CREATE TABLE turns (
    id INTEGER PRIMARY KEY AUTOINCREMENT, session TEXT, agent TEXT, restart INTEGER,
    passages INTEGER, role TEXT, time REAL, tool TEXT, action TEXT, failed INTEGER, paths TEXT,
    text TEXT, error TEXT
);
CREATE INDEX turns_by_session ON turns (session, id, agent, restart, passages, role, time);
-- Lessons, version 1: count up when what a session teaches changes.
CREATE TABLE lessons (session TEXT, id TEXT, sort TEXT, text TEXT, module TEXT, time INTEGER);
CREATE INDEX lessons_by_session ON lessons (session);
CREATE TABLE studied (session TEXT PRIMARY KEY, last_turn INTEGER);
"""
_SAMPLE_BYTES = 4096
_ARCHIVED = "archived"  # The stamp of a transcript that its host has deleted.


def opened(project: Project) -> AbstractContextManager[sqlite3.Connection]:
    """The index as it stands."""
    path = Path(userdata.make_project_folder(project), INDEX_FILE)
    return store.private(path, discovery.SCHEMA + _SCHEMA, lambda: _rescue(project, path))


def update(project: Project, db: sqlite3.Connection) -> list[str]:
    """Read what is new and archive what is gone. Returns what could not be read, by name."""
    found = discovery.discover(project, db)
    folder = userdata.project_folder(project)
    if any(_changes(db, found)) or _unread_archives(project, db) or _unwanted(project, db, found):
        # In a sandbox, `db` is a copy in memory that no other process sees.
        lock = os.path.join(folder, "update.lock")
        with locks.at(lock) if os.access(folder, os.W_OK) else nullcontext():
            _apply(project, db, found)
    stored = db.execute("SELECT path, problem FROM transcripts WHERE problem != ''").fetchall()
    problems = dict(stored) | found.problems
    return [f"{printable(path)}: {problem}" for path, problem in sorted(problems.items())]


def drop(db: sqlite3.Connection, sessions: Iterable[str]) -> None:
    with index.writing(db):
        for session in sessions:
            store.remove(db, KIND, session)
            for table in ("turns", "transcripts", "lessons", "studied"):
                db.execute(f"DELETE FROM {table} WHERE session = ?", (session,))


def erase(project: Project, db: sqlite3.Connection, sessions: list[str]) -> None:
    """Leave no trace of these sessions' text, in the archive or in the index."""
    for session in sessions:
        for (key,) in db.execute("SELECT key FROM transcripts WHERE session = ?", (session,)):
            archive.remove(project, key)
    drop(db, sessions)
    vectors.prune(db)
    # Deleted text would otherwise linger in the word index, free pages and the log.
    db.execute("INSERT INTO passages (passages) VALUES ('optimize')")
    db.execute("VACUUM")
    db.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def turn_in(row: sqlite3.Row) -> Turn:
    failed = None if row["failed"] is None else bool(row["failed"])
    said = row["role"], row["text"], row["time"], row["tool"], row["action"]
    return Turn(*said, tuple(json.loads(row["paths"])), failed, row["error"])


def _changes(
    db: sqlite3.Connection, found: discovery.Found
) -> tuple[list[sqlite3.Row], list[Source]]:
    """The transcripts that have gone since the last update, and those to read, oldest first."""
    stored = {row["key"]: row for row in db.execute("SELECT * FROM transcripts")}
    # What cannot be read just now, such as a locked database, is not gone.
    unreadable = set(map(printable, found.problems))
    missing = (stored[key] for key in stored.keys() - found.sources.keys())
    gone = [row for row in missing if row["path"] not in unreadable and row["stamp"] != _ARCHIVED]
    changed = [
        source
        for key, source in found.sources.items()
        if key not in stored or stored[key]["stamp"] != source.stamp
    ]
    return gone, sorted(changed, key=lambda source: source.time)


def _apply(project: Project, db: sqlite3.Connection, found: discovery.Found) -> None:
    gone, changed = _changes(db, found)
    for source in changed:
        try:
            with index.writing(db):
                _read(_checkout_of(project, found, source), db, source)
            archive.remove(project, source.key)
        except OSError as error:
            found.report(source.path, error)
    for path in _unread_archives(project, db):
        try:
            with index.writing(db):
                _read_archive(project, db, path)
        except OSError as error:
            found.report(str(path), error)
    for row in gone if archive.is_writable(project) else ():
        _archive(project, db, row)
        db.execute(
            "UPDATE transcripts SET stamp = ?, problem = '' WHERE key = ?", (_ARCHIVED, row["key"])
        )
    if unwanted := _unwanted(project, db, found):
        erase(project, db, unwanted)


def _checkout_of(project: Project, found: discovery.Found, source: Source) -> Project:
    """A session from before the project was moved names files by their old paths."""
    folder = source.origin.folder
    if not project.locate(folder):
        for root in found.roots:
            if below(root, folder):
                return Project(root)
    return project


def _unwanted(project: Project, db: sqlite3.Connection, found: discovery.Found) -> list[str]:
    """The indexed sessions that were forgotten, or that have expired."""
    forgotten = consent.forgotten(project)
    present = {source.origin.session for source in found.sources.values()}
    last_turn = "SELECT max(time) FROM turns WHERE session = ?"
    unwanted = []
    for (session,) in db.execute("SELECT DISTINCT session FROM transcripts").fetchall():
        if session in forgotten:
            unwanted.append(session)
        elif found.oldest and session not in present:
            (last,) = db.execute(last_turn, (session,)).fetchone()
            if (last or 0) < found.oldest:
                unwanted.append(session)
    return unwanted


def _archive(project: Project, db: sqlite3.Connection, transcript: sqlite3.Row) -> None:
    query = "SELECT * FROM turns WHERE session = ? AND agent = ? ORDER BY id"
    rows = db.execute(query, (transcript["session"], transcript["agent"]))
    archive.save(project, transcript, map(turn_in, rows))


def _rescue(project: Project, path: Path) -> None:
    """Archive from another release's index all that may not be there to read again."""
    with closing(sqlite3.connect(path, timeout=60)) as old:
        old.row_factory = sqlite3.Row
        if lookup.has_table(old, "transcripts"):
            for row in old.execute("SELECT * FROM transcripts").fetchall():
                # A database of sessions outlives those that are deleted from it.
                if not (row["path"].endswith(".jsonl") and os.path.exists(row["path"])):
                    _archive(project, old, row)


def _unread_archives(project: Project, db: sqlite3.Connection) -> list[Path]:
    """There are some only after the index was started again."""
    return archive.beyond(project, (key for (key,) in db.execute("SELECT key FROM transcripts")))


def _read_archive(project: Project, db: sqlite3.Connection, path: Path) -> None:
    origin, place, turns = archive.load(path)
    source = Source(origin, place, _ARCHIVED, 0)
    unchanged = _drop_turns(db, source, 0)
    for turn in turns:
        _insert(db, source, turn)
    _index_turns(db, origin.session, unchanged)
    _record(db, source, 0, "")
    if archive.is_writable(project):  # What was masked only now must not stay in the file.
        query = "SELECT * FROM transcripts WHERE key = ?"
        _archive(project, db, db.execute(query, (source.key,)).fetchone())


def _read(project: Project, db: sqlite3.Connection, source: Source) -> None:
    """Read on from the last prompt read, since any turn after it may have been unfinished."""
    origin = source.origin
    stored = db.execute("SELECT * FROM transcripts WHERE key = ?", (source.key,)).fetchone()
    only_grew = stored and stored["opening"] == _digest(source, stored["restart"])
    rows = Rows(source.path, stored["restart"] if only_grew else 0)
    unchanged = _drop_turns(db, source, rows.start)
    restart = rows.start
    for turn in keeping.kept(project, origin.folder, source.turns(rows)):
        restart = max(restart, turn.restart)
        _insert(db, source, turn._replace(time=turn.time or source.time, restart=restart))
    _index_turns(db, origin.session, unchanged)
    problem = stored["problem"] if stored and rows.start else ""
    if rows.unreadable:
        problem = "has lines that are not JSON; the others were read"
    _record(db, source, restart, problem)


def _record(db: sqlite3.Connection, source: Source, restart: int, problem: str) -> None:
    origin = source.origin
    db.execute(
        "REPLACE INTO transcripts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (
            *(source.key, origin.session, origin.agent, origin.host, origin.branch),
            *(printable(source.path), source.stamp, restart, _digest(source, restart), problem),
        ),
    )


def _digest(source: Source, length: int) -> int:
    """Tells whether a file still opens with the same `length` bytes, by their two ends."""
    if not length:
        return 0
    size = min(length, _SAMPLE_BYTES)
    with open(source.path, "rb") as file:
        first = file.read(size)
        file.seek(length - size)
        return zlib.crc32(first + file.read(size))


def _drop_turns(db: sqlite3.Connection, source: Source, restart: int) -> int:
    """Drop a transcript's turns from `restart` on. Returns the id up to which nothing changed."""
    those = "FROM turns WHERE session = ? AND agent = ? AND restart >= ?"
    values = (source.origin.session, source.origin.agent, restart)
    (first,) = db.execute(f"SELECT min(id) {those}", values).fetchone()
    db.execute(f"DELETE {those}", values)
    return int(first - 1 if first else db.execute("SELECT max(id) FROM turns").fetchone()[0] or 0)


def _insert(db: sqlite3.Connection, source: Source, turn: Turn) -> None:
    place = (source.origin.session, source.origin.agent, turn.restart, len(passages.pieces(turn)))
    call = (turn.tool, turn.action, turn.failed, json.dumps(turn.paths))
    db.execute(
        "INSERT INTO turns VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (*place, turn.role, turn.time, *call, turn.text, turn.error),
    )


def _index_turns(db: sqlite3.Connection, session: str, unchanged: int) -> None:
    (keep,) = db.execute(
        "SELECT sum(passages) FROM turns WHERE session = ? AND id <= ?", (session, unchanged)
    ).fetchone()
    rows = db.execute(
        "SELECT * FROM turns WHERE session = ? AND id > ? ORDER BY id", (session, unchanged)
    )
    if keep:
        store.truncate(db, KIND, session, keep)
    else:
        store.put(db, store.Document(KIND, session))
    store.extend(db, KIND, session, _passages(rows))


def _passages(rows: Iterable[sqlite3.Row]) -> Iterator[store.Passage]:
    for row in rows:
        yield from passages.passages(turn_in(row), row["id"])
