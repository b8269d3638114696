"""SQLite files that can be built again, and so are thrown away when they are damaged."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

from knowledge_graph.runtime import localfiles

Answer = TypeVar("Answer")

_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB")


@contextmanager
def opened(
    path: str | Path, connect: Callable[[], sqlite3.Connection]
) -> Iterator[sqlite3.Connection]:
    """What `connect` gives for the file at `path`, which it must make if there is none.

    Damage that shows only later is raised, and leaves no file for the next run to meet.
    """
    try:
        db = connect()
    except sqlite3.DatabaseError as error:
        if not is_damage(error):
            raise
        discard(path)
        db = connect()
    try:
        with closing(db):
            yield db
    except sqlite3.DatabaseError as error:
        if is_damage(error):
            discard(path)
        raise


def discard(path: str | Path) -> None:
    for suffix in ("-wal", "-shm", ""):
        with suppress(FileNotFoundError):
            localfiles.patiently(partial(os.unlink, f"{path}{suffix}"))


def repairing(action: Callable[[], Answer]) -> Answer:
    """For a server, whose user cannot simply run the command again."""
    try:
        return action()
    except sqlite3.DatabaseError as error:
        if not is_damage(error):
            raise
    # Damage that shows only while reading has discarded the index, so this builds it anew.
    return action()


def is_damage(error: sqlite3.Error) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith(_DAMAGE)
