"""Read-only access to the index for hooks, which never wait for it and never build it."""

from __future__ import annotations

import os
import sys

from knowledge_graph.runtime.project import INDEX_FILE, Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection


def open_index(project: Project) -> Connection | None:
    """This checkout's index, or the main checkout's until a new worktree has its own."""
    for path in (project.index_path, os.path.join(project.data, INDEX_FILE)):
        if os.path.isfile(path) and not os.path.islink(path):
            return connect(path)
    return None


def connect(path: str) -> Connection:
    """Through the private C module where that works, else through `sqlite3`."""
    try:
        _load_sqlite()
        import _sqlite3

        return _sqlite3.connect(path, timeout=0.05, isolation_level=None)
    except (ImportError, AttributeError, TypeError):
        import sqlite3

        return sqlite3.connect(path, timeout=0.05, isolation_level=None)


def _load_sqlite() -> None:
    """Load SQLite's C module alone, which saves most of an interpreter start over `sqlite3`.

    Half of that is `functools`, imported only for a cache of statements that a hook can do without.
    """
    if "functools" in sys.modules or "_sqlite3" in sys.modules:
        return
    stand_in = sys.modules["functools"] = type(sys)("functools")
    vars(stand_in)["lru_cache"] = lambda size: lambda prepare: prepare
    try:
        import _sqlite3  # noqa: F401
    finally:
        del sys.modules["functools"]


def has_table(db: Connection, name: str) -> bool:
    return bool(db.execute("SELECT 1 FROM sqlite_master WHERE name = ?", (name,)).fetchone())


def has_part(db: Connection, name: str) -> bool:
    """Whether a part of the index has been built, so that its tables can be read."""
    if not has_table(db, "parts"):
        return False
    built = db.execute("SELECT 1 FROM parts WHERE name = ? AND fingerprint NOT NULL", (name,))
    return built.fetchone() is not None
