"""The SQLite index: a cache made of parts, each brought up to date on its own."""

import os
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass

from knowledge_graph.core import caches, journal, locks, memo
from knowledge_graph.runtime import localfiles, lookup
from knowledge_graph.runtime.project import INDEX_FILE, Project

_BUSY_SECONDS = 60
_CACHE_KB = 32_000  # A batch that outgrows the cache is written to disk many times over.


@dataclass(frozen=True)
class Part:
    """Some tables of the index, and how to keep them current.

    `fingerprint` describes the part's input cheaply; `update` runs when it has changed. An update
    does only what is new, writes inside short `writing` blocks, and may be killed between them.
    Any change to `schema`, a comment too, rebuilds the index.

    `shortcut` is tried in place of `update`. It gets the fingerprint that the last whole update
    was made for, and says whether it could do what has become necessary since.
    """

    name: str
    schema: str
    fingerprint: Callable[[Project, sqlite3.Connection], str]
    update: Callable[[Project, sqlite3.Connection], None]
    needs: tuple["Part", ...] = ()
    shortcut: Callable[[Project, sqlite3.Connection, str], bool] = lambda *_: False


def derived(
    name: str, schema: str, update: Callable[[Project, sqlite3.Connection], None], *needs: Part
) -> Part:
    """A part that is updated whenever one of those it `needs` was, and at no other time."""
    return Part(
        name, schema, lambda _, db: " ".join(fingerprint_of(db, n) for n in needs), update, needs
    )


@contextmanager
def current(project: Project, *parts: Part) -> Iterator[sqlite3.Connection]:
    """The index, with `parts` and those they need up to date. A damaged one is rebuilt."""
    journal.finish()
    with caches.opened(project.index_path, lambda: _open_current(project, parts)) as db:
        yield db


@contextmanager
def writing(db: sqlite3.Connection) -> Iterator[None]:
    """One transaction: readers see all of it or none."""
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield


def fingerprint_of(db: sqlite3.Connection, part: Part) -> str:
    """What `part` was last built from, for the fingerprint of a part that follows it."""
    row = db.execute("SELECT fingerprint FROM parts WHERE name = ?", (part.name,)).fetchone()
    return (row and row[0]) or ""


def outdate(db: sqlite3.Connection, names: Iterable[str]) -> None:
    """Have these parts updated at the next chance. Until then they can still be read."""
    db.executemany(
        "UPDATE parts SET fingerprint = '' WHERE name = ? AND fingerprint NOT NULL", zip(names)
    )


def is_being_updated(project: Project, *parts: Part) -> bool:
    """Whether `current` would now have to wait for another process."""
    try:
        for part in parts:
            with locks.of_checkout(project, part.name, 0):
                pass
    except TimeoutError:
        return True
    return False


def discard_if_damaged(project: Project) -> None:
    """Reads every page, and so finds damage in tables that no update would look at."""
    try:
        with closing(_connect(project)) as db:
            is_sound = db.execute("PRAGMA quick_check(1)").fetchone()[0] == "ok"
    except sqlite3.DatabaseError as error:
        is_sound = not caches.is_damage(error)
    if not is_sound:
        caches.discard(project.index_path)


def _open_current(project: Project, parts: tuple[Part, ...]) -> sqlite3.Connection:
    db = _connect(project)
    try:
        # Damage shows here first, and Windows deletes no file that is still open.
        db.execute("PRAGMA synchronous = NORMAL")
        db.execute(f"PRAGMA cache_size = -{_CACHE_KB}")
        ordered = with_needs(parts)
        _create_tables(project, db, ordered)
        with memo.one_pass():
            for part in ordered:
                _check(project, db, part)
    except BaseException:
        db.close()
        raise
    return db


def _connect(project: Project) -> sqlite3.Connection:
    project.make_checkout_folder()
    if os.path.islink(project.index_path):
        caches.discard(project.index_path)
    if not localfiles.size(project.index_path):
        _create_file(project)
    db = sqlite3.connect(project.index_path, timeout=_BUSY_SECONDS, isolation_level=None)
    db.row_factory = sqlite3.Row
    return db


def _create_file(project: Project) -> None:
    """A new worktree starts from the main checkout's index, so that only differences are mined."""
    main_index = os.path.join(project.data, INDEX_FILE)
    with locks.of_checkout(project, "index"):
        if localfiles.size(project.index_path):
            return
        draft = f"{project.index_path}.{os.urandom(4).hex()}.tmp"
        with closing(sqlite3.connect(draft)) as db:
            if project.worktree and os.path.isfile(main_index):
                with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(main_index)) as main:
                    main.backup(db)
            # With a write-ahead log, a hook reads while a refresh writes.
            db.execute("PRAGMA journal_mode = WAL")
        caches.discard(project.index_path)
        os.replace(draft, project.index_path)


def with_needs(parts: tuple[Part, ...]) -> list[Part]:
    ordered = [each for part in parts for each in (*with_needs(part.needs), part)]
    return list({part.name: part for part in ordered}.values())


def _create_tables(project: Project, db: sqlite3.Connection, parts: list[Part]) -> None:
    wanted = {part.name: zlib.crc32(part.schema.encode()) for part in parts}
    if wanted.items() <= _stored_schemas(db).items() and wanted:
        return
    with writing(db):
        stored = _stored_schemas(db)
        if not stored or any(stored.get(name, digest) != digest for name, digest in wanted.items()):
            stored = {}
            project.forget_refresh()
            _start_over(db)
        for part in parts:
            if part.name not in stored:
                for statement in _statements(part.schema):
                    db.execute(statement)
                db.execute("INSERT INTO parts VALUES (?, ?, NULL)", (part.name, wanted[part.name]))


def _stored_schemas(db: sqlite3.Connection) -> dict[str, int]:
    if not lookup.has_table(db, "parts"):
        return {}
    return dict(db.execute("SELECT name, schema FROM parts").fetchall())


def _start_over(db: sqlite3.Connection) -> None:
    # Virtual tables go first, and take their own shadow tables with them.
    found = db.execute(
        "SELECT type, name FROM sqlite_master WHERE type IN ('table', 'view')"
        " AND name NOT LIKE 'sqlite_%' ORDER BY sql NOT LIKE 'CREATE VIRTUAL%'"
    )
    for kind, name in found.fetchall():
        quoted = name.replace('"', '""')
        db.execute(f'DROP {kind} IF EXISTS "{quoted}"')
    db.execute("CREATE TABLE parts (name TEXT PRIMARY KEY, schema INTEGER, fingerprint TEXT)")


def _statements(script: str) -> Iterator[str]:
    """`executescript` would commit, and the tables must appear with their row in `parts`."""
    statement = ""
    for line in script.splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
    yield statement


def _check(project: Project, db: sqlite3.Connection, part: Part) -> None:
    """Update `part` if its input has changed. Once a pass will do, unless another was at it."""
    kept, key = memo.answers(), (part.name, project.index_path)
    stored = fingerprint_of(db, part)
    if kept.get(key) == stored:
        return
    if key in kept:
        kept.clear()
    # Taken first: whatever changes during the update is seen by the next one.
    fingerprint = "=" + part.fingerprint(project, db)
    if fingerprint != stored:
        with locks.of_checkout(project, part.name):
            if fingerprint_of(db, part) != stored:
                kept.clear()  # Another process may have seen newer input than we did.
                fingerprint = "=" + part.fingerprint(project, db)
            if fingerprint_of(db, part) != fingerprint:
                _update(project, db, part, fingerprint)
    kept[key] = fingerprint


def _update(project: Project, db: sqlite3.Connection, part: Part, fingerprint: str) -> None:
    before = fingerprint_of(db, part)
    # Were we killed and the input then put back, the old fingerprint would hide half an update.
    outdate(db, [part.name])
    if not (before and part.shortcut(project, db, before.removeprefix("="))):
        part.update(project, db)
    db.execute("UPDATE parts SET fingerprint = ? WHERE name = ?", (fingerprint, part.name))
