"""Docs, changelogs and comments as documents, one a paragraph, in a store of the checkout's own."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager
from pathlib import Path

from knowledge_graph.core import files, index, tree, tree_changes
from knowledge_graph.core.errors import UserError
from knowledge_graph.documents import store
from knowledge_graph.mining import gitlog
from knowledge_graph.runtime import localfiles
from knowledge_graph.runtime.project import Project
from knowledge_graph.runtime.text import masking
from knowledge_graph.search import repository_text

MAX_FILE_BYTES = 1_000_000

_FILE = "texts.sqlite"
_BATCH = 100
_SCHEMA = f"""
-- Masking, version {masking.VERSION}.
-- Pieces, version 2: count up when `repository_text` changes.
CREATE TABLE compared (head TEXT, excluded TEXT);  -- the commit that `edited` is relative to
CREATE TABLE edited (path TEXT PRIMARY KEY, stamp TEXT);
CREATE TABLE unread (path TEXT PRIMARY KEY);
"""


def opened(project: Project) -> AbstractContextManager[sqlite3.Connection]:
    return store.private(Path(project.make_checkout_folder(), _FILE), _SCHEMA)


def note_changes(project: Project, db: sqlite3.Connection) -> int:
    """Ask git which files changed since the last call, and say how many now wait to be read."""
    state = (gitlog.head(project), tree_changes.selection(project))
    before = tuple(db.execute("SELECT head, excluded FROM compared").fetchone() or ("", ""))
    stored = dict(db.execute("SELECT path, stamp FROM edited").fetchall())
    edited = {path: localfiles.stamp(project.path(path)) for path in _uncommitted(project)}
    changed = {path for path, _ in edited.items() ^ stored.items()}
    if state != before:
        changed.update(_committed(project, db, before[0] if state[1] == before[1] else ""))
    if changed or state != before:
        with index.writing(db):
            db.executemany("INSERT OR IGNORE INTO unread VALUES (?)", zip(changed))
            db.execute("DELETE FROM edited")
            db.executemany("INSERT INTO edited VALUES (?, ?)", edited.items())
            db.execute("DELETE FROM compared")
            db.execute("INSERT INTO compared VALUES (?, ?)", state)
    return int(db.execute("SELECT count(*) FROM unread").fetchone()[0])


def read_changes(project: Project, db: sqlite3.Connection) -> None:
    """Index the files that `note_changes` found. Several processes may do so at once."""
    excluded = tree.excluder(project)
    waiting = "SELECT path FROM unread LIMIT ?"
    while db.execute(waiting, (1,)).fetchone():
        with index.writing(db):
            for (path,) in db.execute(waiting, (_BATCH,)).fetchall():
                _remove(db, path)
                if repository_text.kind_of(path) and not excluded(path):
                    store.add(db, documents(path, text_of(project, path)))
                db.execute("DELETE FROM unread WHERE path = ?", (path,))


def text_of(project: Project, path: str) -> str:
    """Empty for a file that is gone, huge or unreadable, and for a link, which may lead outside."""
    if project.relative(path) != path or not os.path.isfile(project.path(path)):
        return ""
    try:
        return files.read_text(project.path(path), path, MAX_FILE_BYTES).readable
    except UserError:
        return ""


def documents(path: str, text: str, kind: str = "") -> Iterator[store.Document]:
    """Each has `path:line` for its key."""
    kind = kind or repository_text.kind_of(path)
    # Masking is most of the work, and recorded data runs to many megabytes with no comment in it.
    if kind == "comment" and not any(repository_text.pieces(path, text, kind)):
        return
    lines = set()
    for piece in repository_text.pieces(path, masked(text), kind):
        if piece.line not in lines:  # One line may hold two comments.
            lines.add(piece.line)
            passage = store.Passage(piece.text, piece.line, context=f"{path} {piece.code}")
            data = {"words": len(piece.text.split())} if piece.is_remark else {}
            key = f"{path}:{piece.line}"
            yield store.Document(kind, key, [passage], title=piece.title, data=data)


def masked(text: str) -> str:
    """Lines keep their numbers, though a private key of many becomes one mask."""
    found = masking.mask(text)
    if found.count("\n") == text.count("\n"):
        return found
    kept = set(found.split("\n"))
    return "\n".join(line if line in kept else "" for line in text.split("\n"))


def _remove(db: sqlite3.Connection, path: str) -> None:
    kind = repository_text.kind_of(path)
    keys = "SELECT key FROM documents WHERE kind = ? AND key > ? AND key < ?"
    for (key,) in db.execute(keys, (kind, f"{path}:", f"{path}::")).fetchall():
        store.remove(db, kind, key)


def _uncommitted(project: Project) -> list[str]:
    """Where git cannot say, every file counts as edited, and its stamp tells."""
    paths = tree_changes.uncommitted(project)
    return _searched(tree.files(project) if paths is None else paths)


def _committed(project: Project, db: sqlite3.Connection, since: str) -> list[str]:
    """The files that differ between `since` and HEAD, or all of them if git cannot compare."""
    if (changed := tree_changes.committed(project, since)) is not None:
        return _searched(list(changed))
    indexed = {row[0].rpartition(":")[0] for row in db.execute("SELECT key FROM documents")}
    return [*indexed, *_searched(tree.files(project))]


def _searched(paths: list[str]) -> list[str]:
    # SQLite cannot store a name that is not valid Unicode.
    return [p for p in paths if repository_text.kind_of(p) and files.printable(p) == p]
