"""Recent commit subjects, numbered as in the history, for `runtime.search.votes`."""

import sqlite3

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
        db.executemany(
            "INSERT INTO subjects (rowid, hash, terms) VALUES (?, ?, ?)",
            [(*key, " ".join(terms.split(wanted[key]))) for key in sorted(wanted.keys() - stored)],
        )


PART = index.derived(votes.PART_NAME, _SCHEMA, _update, history.PART)
