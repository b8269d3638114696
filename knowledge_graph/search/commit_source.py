"""Recent commit subjects, numbered as in the history, for `runtime.search.votes`."""

import sqlite3
from dataclasses import replace

from knowledge_graph.core import index
from knowledge_graph.mining import history
from knowledge_graph.runtime.project import Project
from knowledge_graph.runtime.search import terms, votes

MAX_COMMITS = 5000

_SCHEMA = """
CREATE VIRTUAL TABLE subjects USING fts5(terms, hash UNINDEXED, tokenize = 'porter ascii');
"""


def _update(project: Project, db: sqlite3.Connection) -> None:
    recent = "SELECT id, hash, subject FROM commits WHERE focused ORDER BY id DESC LIMIT ?"
    wanted = {(row[0], row[1]): row[2] for row in db.execute(recent, (MAX_COMMITS,))}
    stored = {(row[0], row[1]) for row in db.execute("SELECT rowid, hash FROM subjects")}
    with index.writing(db):
        gone = [(number,) for number, _ in stored - wanted.keys()]
        db.executemany("DELETE FROM subjects WHERE rowid = ?", gone)
        _insert(db, [(*key, wanted[key]) for key in sorted(wanted.keys() - stored)])


def _append(project: Project, db: sqlite3.Connection, before: str) -> bool:
    last = history.id_at(db, before)
    if not last or history.count(db) - last >= MAX_COMMITS:
        return False
    query = "SELECT id, hash, subject FROM commits WHERE focused AND id > ?"
    new = db.execute(query, (last,)).fetchall()
    with index.writing(db):
        db.execute("DELETE FROM subjects WHERE rowid > ?", (last,))  # History may have run ahead.
        _insert(db, new)
        db.execute(
            "DELETE FROM subjects WHERE rowid <="
            " (SELECT id FROM commits WHERE focused ORDER BY id DESC LIMIT 1 OFFSET ?)",
            (MAX_COMMITS,),
        )
    return True


def _insert(db: sqlite3.Connection, commits: list[tuple[int, str, str]]) -> None:
    rows = [(number, name, " ".join(terms.split(subject))) for number, name, subject in commits]
    db.executemany("INSERT INTO subjects (rowid, hash, terms) VALUES (?, ?, ?)", rows)


PART = replace(index.derived(votes.PART_NAME, _SCHEMA, _update, history.PART), shortcut=_append)
