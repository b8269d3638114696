"""The bursts in the index: those that were folded, and then those of the present log."""

import sqlite3
import zlib

from knowledge_graph.core import index
from knowledge_graph.eventlog import burst_tables, folded, rotation
from knowledge_graph.mining import history
from knowledge_graph.runtime import events, localfiles
from knowledge_graph.runtime.project import Project, module_of

_SCHEMA = f"""{burst_tables.SCHEMA}
CREATE TABLE bursts_cursor (  -- the logs up to `seal`, then `size` bytes with this `digest`
    seal TEXT NOT NULL, size INTEGER NOT NULL, digest INTEGER NOT NULL
);
INSERT INTO bursts_cursor VALUES ('', 0, 0);
"""


def _follow_renames(db: sqlite3.Connection) -> None:
    for table, column in (
        ("burst_files", "path"),
        ("burst_reads", "path"),
        ("burst_reads", "read"),
    ):
        renamed = db.execute(
            f"SELECT DISTINCT {column} FROM {table}"
            f" WHERE EXISTS (SELECT 1 FROM changes WHERE old_path = {column})"
        )
        for (old,) in renamed.fetchall():
            new = history.current_name(db, old)
            db.execute(f"UPDATE OR REPLACE {table} SET {column} = ? WHERE {column} = ?", (new, old))
            db.execute("UPDATE burst_files SET module = ? WHERE path = ?", (module_of(new), new))


def _fingerprint(project: Project, db: sqlite3.Connection) -> str:
    return folded.stamp(project) + index.fingerprint_of(db, history.PART)


def _update(project: Project, db: sqlite3.Connection) -> None:
    with rotation.settled(project), index.writing(db):
        _catch_up(project, db)
        _follow_renames(db)


def _catch_up(project: Project, db: sqlite3.Connection) -> None:
    log = localfiles.read(events.log_path(project))
    seal, size, digest = db.execute("SELECT * FROM bursts_cursor").fetchone()
    latest = folded.progress(project).seal
    if (seal, digest) != (latest, zlib.crc32(log[:size])):
        size = 0
        burst_tables.load(db, folded.read(project)[1])
    burst_tables.learn(db, events.in_text(log[size:]))
    # A last line without its end may be half written. Learning it twice changes nothing.
    whole = log[: log.rfind(b"\n") + 1]
    cursor = (latest, len(whole), zlib.crc32(whole))
    db.execute("UPDATE bursts_cursor SET seal = ?, size = ?, digest = ?", cursor)


PART = index.Part("bursts", _SCHEMA, _fingerprint, _update, needs=(history.PART,))
