"""Every commit that HEAD descends from, whichever merge brought it, and who has yet to read it."""

import sqlite3
import zlib
from collections.abc import Iterator
from itertools import islice

from knowledge_graph.core import index, memo
from knowledge_graph.mining import gitlog
from knowledge_graph.runtime import git, lookup
from knowledge_graph.runtime.project import Project

SCHEMA = """
CREATE TABLE ancestors (
    number INTEGER PRIMARY KEY AUTOINCREMENT,  -- in the order of joining; never used again
    hash TEXT NOT NULL UNIQUE
);
CREATE TABLE ancestry_tip (hash TEXT, boundary TEXT);
-- A reader knows every ancestor up to this number.
CREATE TABLE ancestry_readers (name TEXT PRIMARY KEY, number INTEGER NOT NULL);
"""


def holds(db: sqlite3.Connection, commit: str) -> bool:
    return bool(db.execute("SELECT 1 FROM ancestors WHERE hash = ?", (commit,)).fetchone())


def tip(db: sqlite3.Connection) -> str:
    """The commit whose ancestors are listed."""
    return _tip(db)[0]


def latest_number(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT coalesce(max(number), 0) FROM ancestors").fetchone()[0])


def listing(db: sqlite3.Connection) -> str:
    """A value that changes when all had to be listed anew, as after history was rewritten."""
    return str(db.execute("SELECT min(number) FROM ancestors").fetchone()[0])


def joined_since(db: sqlite3.Connection, reader: str, limit: int = -1) -> list[str]:
    """The commits that joined the branch since `reader` last caught up, newest first."""
    rows = db.execute(
        "SELECT hash FROM ancestors WHERE number >"
        " coalesce((SELECT number FROM ancestry_readers WHERE name = ?), 0)"
        " ORDER BY number DESC LIMIT ?",
        (reader, limit),
    )
    return [row[0] for row in rows]


def note_caught_up(db: sqlite3.Connection, reader: str, number: int) -> None:
    db.execute("INSERT OR REPLACE INTO ancestry_readers VALUES (?, ?)", (reader, number))


def is_far_behind(project: Project, db: sqlite3.Connection, limit: int) -> bool:
    """Whether more than `limit` commits are missing, found without walking further than that."""
    head = gitlog.head(project)
    last = tip(db) if lookup.has_table(db, "ancestry_tip") else ""
    if not head or last == head:
        return False
    missing = _listed(project, "--ignore-missing", head, *([f"^{last}"] if last else []))
    return next(islice(missing, limit, None), None) is not None


def _tip(db: sqlite3.Connection) -> tuple[str, str]:
    row = db.execute("SELECT hash, boundary FROM ancestry_tip").fetchone()
    return (row[0], row[1]) if row else ("", "")


def _listed(project: Project, *revisions: str) -> Iterator[str]:
    return git.stream(project.root, "rev-list", *revisions, "--")


def _difference(project: Project, tip: str, head: str) -> tuple[list[str], list[str]] | None:
    """The commits lost and gained between the two, or None if git no longer has `tip`."""
    try:
        marked = list(_listed(project, "--left-right", "--end-of-options", f"{tip}...{head}"))
    except git.GitError:
        return None
    lost = [line[1:] for line in marked if line[0] == "<"]
    return lost, [line[1:] for line in marked if line[0] == ">"]


@memo.once
def _extent(project: Project) -> str:
    """What the clone lacks. When that changes, every reader looks at every commit again."""
    return f"{git.is_partial(project.root)} {' '.join(gitlog.boundary(project))}"


def _fingerprint(project: Project, db: sqlite3.Connection) -> str:
    head = gitlog.head(project)
    return head and f"{head} {zlib.crc32(_extent(project).encode())}"


def _update(project: Project, db: sqlite3.Connection) -> None:
    head, boundary = gitlog.head(project), _extent(project)
    tip, old_boundary = _tip(db)
    is_comparable = tip and head and boundary == old_boundary
    difference = _difference(project, tip, head) if is_comparable else None
    lost, gained = difference or ([], list(_listed(project, head)) if head else [])
    with index.writing(db):
        if difference is None:
            db.execute("DELETE FROM ancestors")
        db.executemany("DELETE FROM ancestors WHERE hash = ?", zip(lost))
        db.executemany("INSERT OR IGNORE INTO ancestors (hash) VALUES (?)", zip(reversed(gained)))
        db.execute("DELETE FROM ancestry_tip")
        db.execute("INSERT INTO ancestry_tip VALUES (?, ?)", (head, boundary))


PART = index.Part("ancestry", SCHEMA, _fingerprint, _update)
