"""The document store: what a source puts here, `finding.find` finds.

The project's index holds one, as PART. What must stay out of the project goes into another in the
user's data folder, opened with `private`. Write inside `index.writing(db)`.
"""

import json
import os
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from knowledge_graph.core import caches, index, locks
from knowledge_graph.runtime.project import lineage
from knowledge_graph.runtime.search import postings, terms

SCHEMA = """
-- Terms, version 1: count up when `terms.split` changes.
CREATE VIRTUAL TABLE passages USING fts5(
    terms, text UNINDEXED, line UNINDEXED, ref UNINDEXED, time UNINDEXED, weight UNINDEXED,
    tokenize = 'porter ascii', detail = none, columnsize = 0
);
CREATE TABLE documents (
    id INTEGER PRIMARY KEY, kind TEXT, key TEXT, stamp TEXT, path TEXT, title TEXT, labels TEXT,
    time REAL, fades INTEGER, data TEXT, passages INTEGER DEFAULT 0, text_size INTEGER DEFAULT 0,
    name_size INTEGER, files_size INTEGER, UNIQUE (kind, key)
);
CREATE TABLE document_totals (documents, passages, text_size, name_size, files_size);
INSERT INTO document_totals VALUES (0, 0, 0, 0, 0);
"""

# A source's own part names this one in its `needs`.
PART = index.Part("documents", SCHEMA, lambda project, db: "", lambda project, db: None)

# The weight of a passage that was inferred, and not stated or written by a person.
INFERRED = 0.9

_SIZES = "passages, text_size, name_size, files_size"
_INSERT = (
    "INSERT INTO passages (rowid, terms, text, line, ref, time, weight) VALUES (?,?,?,?,?,?,?)"
)
_FILE_ROWS = 16


@dataclass(frozen=True)
class Passage:
    """What can be cited on its own: a rule, a paragraph, a few turns of a session."""

    text: str
    line: int = 0
    ref: str = ""  # the source's name for it, such as a rule's id
    context: str = ""  # searched with it but not shown: its heading, its date
    labels: Sequence[str] = ()  # for filters, such as "role:user"
    time: float = 0  # its document's, unless given
    weight: float = 1  # less for what was inferred


@dataclass(frozen=True)
class Document:
    """What makes one hit: a node, a note, a skill, a handoff, a session."""

    kind: str
    key: str  # unique within its kind; a hit's id
    passages: Iterable[Passage] = ()
    path: str = ""
    title: str = ""  # its words count most
    names: Sequence[str] = ()  # count as the title does: tags, when it applies
    files: Sequence[str] = ()  # the paths it is about
    labels: Sequence[str] = ()  # for filters: "tag:auth", "category:decisions", "path:src"
    time: float = 0
    fades: bool = False  # whether it ranks lower as `time` recedes
    stamp: str = ""  # for the source to tell whether it has changed
    data: Mapping[str, Any] = field(default_factory=dict)  # comes back with the hit


def put(db: sqlite3.Connection, document: Document) -> None:
    """Add a document, in place of any other of its kind and key."""
    remove(db, document.kind, document.key)
    add(db, [document])


def add(db: sqlite3.Connection, documents: Iterable[Document]) -> None:
    """Add documents whose keys are new."""
    (last,) = db.execute("SELECT coalesce(max(id), 0) FROM documents").fetchone()
    sizes = [_insert(db, number, each) for number, each in enumerate(documents, last + 1)]
    if sizes:
        _count(db, len(sizes), *map(sum, zip(*sizes, strict=True)))


def _insert(db: sqlite3.Connection, number: int, document: Document) -> tuple[int, ...]:
    """Its sizes. Rows go in by rising rowid, or FTS5 would write a segment for each document."""
    labels = [f"kind:{document.kind}", *document.labels, *path_labels([document.path])]
    labelled = " ".join(map(terms.label, labels))
    text_sizes = _insert_passages(db, number, 0, labelled, document.time, document.passages)
    name = terms.split(" ".join([document.title, *document.names]))
    files = _file_rows(document.files) if document.files else []
    for part, rows in ((postings.NAME, [name]), (postings.FILES, files)):
        for position, row in enumerate(filter(None, rows)):
            place = postings.posting(number, part, position)
            db.execute(_INSERT, (place, " ".join([*row, labelled]), "", 0, "", document.time, 1))
    sizes = (*text_sizes, len(name), sum(map(len, files)))
    identity = (number, document.kind, document.key, document.stamp, document.path, document.title)
    data = json.dumps(dict(document.data))
    db.execute(
        "INSERT INTO documents VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (*identity, labelled, document.time, document.fades, data, *sizes),
    )
    return sizes


def extend(db: sqlite3.Connection, kind: str, key: str, passages: Iterable[Passage]) -> None:
    """Add passages to the end of a document, holding one at a time."""
    number, start, labelled, time = db.execute(
        "SELECT id, passages, labels, time FROM documents WHERE kind = ? AND key = ?", (kind, key)
    ).fetchone()
    _resize(db, number, *_insert_passages(db, number, start, labelled, time, passages))


def _insert_passages(
    db: sqlite3.Connection,
    number: int,
    start: int,
    labelled: str,
    time: float,
    passages: Iterable[Passage],
) -> tuple[int, int]:
    """How many they are, and their length in terms."""
    added = size = 0
    for position, each in zip(range(start, postings.MAX_PASSAGES), passages, strict=False):
        words = terms.split(f"{each.context} {each.text}")
        place = postings.posting(number, postings.TEXT, position, len(words))
        held = " ".join([*dict.fromkeys(words), labelled, *map(terms.label, each.labels)])
        shown = (each.text, each.line, each.ref, each.time or time, each.weight)
        db.execute(_INSERT, (place, held, *shown))
        added, size = added + 1, size + (place & postings.MAX_LENGTH)
    return added, size


def truncate(db: sqlite3.Connection, kind: str, key: str, keep: int) -> None:
    """Drop all but the first `keep` passages of a document."""
    (number,) = db.execute(
        "SELECT id FROM documents WHERE kind = ? AND key = ?", (kind, key)
    ).fetchone()
    span = (postings.posting(number, postings.TEXT, keep), postings.posting(number, postings.NAME))
    rest = "FROM passages WHERE rowid >= ? AND rowid < ?"
    lengths = [row[0] & postings.MAX_LENGTH for row in db.execute(f"SELECT rowid {rest}", span)]
    db.execute(f"DELETE {rest}", span)
    _resize(db, number, -len(lengths), -sum(lengths))


def remove(db: sqlite3.Connection, kind: str, key: str) -> None:
    found = db.execute(
        f"SELECT id, {_SIZES} FROM documents WHERE kind = ? AND key = ?", (kind, key)
    ).fetchone()
    if found:
        number, *sizes = found
        span = (postings.posting(number, 0), postings.posting(number + 1, 0))
        db.execute("DELETE FROM passages WHERE rowid >= ? AND rowid < ?", span)
        db.execute("DELETE FROM documents WHERE id = ?", (number,))
        _count(db, -1, *(-size for size in sizes))


def stamps(db: sqlite3.Connection, kind: str) -> dict[str, str]:
    """The key and stamp of every document of a kind."""
    return dict(db.execute("SELECT key, stamp FROM documents WHERE kind = ?", (kind,)).fetchall())


def path_labels(paths: Iterable[str]) -> list[str]:
    """Labels by which a filter on any of `paths`, or on a folder above it, finds a document."""
    inside = (path for path in paths if path and not os.path.isabs(path))
    return [f"path:{folder}" for path in inside for folder in lineage(path)]


@contextmanager
def private(
    path: Path, schema: str = "", rescue: Callable[[], None] = lambda: None
) -> Iterator[sqlite3.Connection]:
    """A store that only its owner can read, with the caller's own tables in `schema`.

    It is a cache: one that is damaged, or was made with another schema, starts again empty.
    In the second case, `rescue` may first read the old file.
    """
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with caches.opened(path, lambda: _open(path, SCHEMA + schema, rescue)) as db:
        yield db


def is_empty(path: Path) -> bool:
    """Whether there is surely no document in the private store at `path`."""
    try:
        with closing(sqlite3.connect(path, timeout=60)) as db:
            return not db.execute("SELECT 1 FROM documents").fetchone()
    except sqlite3.DatabaseError:
        return False  # Opening it will put that right.


def _open(path: Path, schema: str, rescue: Callable[[], None]) -> sqlite3.Connection:
    version = zlib.crc32(schema.encode()) >> 1
    if not os.access(path.parent, os.W_OK):
        return _in_memory(path, schema, version)
    if not _has_version(path, version):
        with locks.at(f"{path}.lock"):
            if not _has_version(path, version):
                if path.exists():
                    rescue()
                caches.discard(path)
                path.touch(mode=0o600)
                with closing(sqlite3.connect(path, timeout=60)) as new:
                    new.executescript(
                        "PRAGMA journal_mode = WAL;"
                        f"BEGIN; {schema}; PRAGMA user_version = {version}; COMMIT"
                    )
    db = sqlite3.connect(path, timeout=60, isolation_level=None)
    db.row_factory = sqlite3.Row
    db.execute("PRAGMA synchronous = NORMAL")
    return db


def _in_memory(path: Path, schema: str, version: int) -> sqlite3.Connection:
    """A copy to work on, in a sandbox that lets us write only in the project."""
    db = sqlite3.connect(":memory:", isolation_level=None)
    db.row_factory = sqlite3.Row
    uri = f"{path.absolute().as_uri()}?immutable=1"
    with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(uri, uri=True)) as stored:
        if stored.execute("PRAGMA user_version").fetchone()[0] == version:
            stored.backup(db)
            return db
    db.executescript(schema)
    return db


def _has_version(path: Path, version: int) -> bool:
    if not path.exists():
        return False
    with closing(sqlite3.connect(path, timeout=60)) as db:
        return bool(db.execute("PRAGMA user_version").fetchone()[0] == version)


def _file_rows(files: Sequence[str]) -> list[list[str]]:
    """A term counts once a row, so a few rows are enough to tell frequent from rare."""
    rows = (terms.split(" ".join(files[start::_FILE_ROWS])) for start in range(_FILE_ROWS))
    return [row for row in rows if row]


def _resize(db: sqlite3.Connection, number: int, passages: int, size: int) -> None:
    db.execute(
        "UPDATE documents SET passages = passages + ?, text_size = text_size + ? WHERE id = ?",
        (passages, size, number),
    )
    _count(db, 0, passages, size, 0, 0)


def _count(db: sqlite3.Connection, *changes: int) -> None:
    columns = ", ".join(f"{name} = {name} + ?" for name in ["documents", *_SIZES.split(", ")])
    db.execute(f"UPDATE document_totals SET {columns}", changes)
