"""Notes in the index: a row to list each by, and a document to find it by."""

import hashlib
import json
import re
import sqlite3
from collections.abc import Collection, Iterator
from dataclasses import replace

from knowledge_graph.catalog.shelf import Shelf
from knowledge_graph.core import index
from knowledge_graph.core.errors import UserError
from knowledge_graph.documents import store
from knowledge_graph.notes import briefing, parser, records
from knowledge_graph.notes.model import Note
from knowledge_graph.notes.parser import Paragraph
from knowledge_graph.packs import layout, verified_files
from knowledge_graph.runtime.knowledge import notes, rules
from knowledge_graph.runtime.project import ROOT_MODULE, Project, lineage
from knowledge_graph.runtime.text import masking

SCHEMA = f"""
-- Masking, version {masking.VERSION}: the store of personal notes has no other sign of it.
CREATE TABLE notes (
    path TEXT PRIMARY KEY,
    stamp TEXT NOT NULL,
    problem TEXT,  -- why it could not be read, naming the file; the columns below are then NULL
    id TEXT UNIQUE,
    digest TEXT,
    status TEXT,  -- admitted or withdrawn: candidates are not in the index
    title TEXT,
    category TEXT,
    origin TEXT,
    time REAL,
    tags TEXT,  -- a JSON list, as are the next two
    aliases TEXT,
    paths TEXT,
    section TEXT,  -- of the brief, if it belongs in one
    summary TEXT  -- its line there
);
CREATE INDEX notes_by_section ON notes (section, time);
CREATE INDEX broken_notes ON notes (problem) WHERE problem NOT NULL;
"""

_BATCH = 500
_MAX_PASSAGES = 2000
_MAX_LABELS = 300
_SUPERSEDED = 0.6
_GLOB = re.compile(r"(?:^|/)[^/*?{]*+[*?{].*")


def update(shelf: Shelf, withdrawn: Collection[str] = ()) -> None:
    """Read the files that have changed, and no others."""
    db, stamps = shelf.db, shelf.stamps()
    stored = db.execute("SELECT path, stamp, id, status FROM notes").fetchall()
    current = {
        path
        for path, stamp, note_id, status in stored
        # A pack's notes are read again and last, as any local note may have taken one's id.
        if stamps.get(path) == stamp and not _is_of_pack(path)
        if shelf.personal or (note_id in withdrawn) == (status == "withdrawn")
    }
    # Removed first, so that a file that was moved keeps its id.
    if outdated := [row[0] for row in stored if row[0] not in current]:
        with index.writing(db):
            for path in outdated:
                _remove(db, path)
    # Of a file and its copy, the shorter name keeps the id.
    changed = sorted(stamps.keys() - current, key=lambda p: (_is_of_pack(p), len(p), p))
    for start in range(0, len(changed), _BATCH):
        with index.writing(db):
            for path in changed[start : start + _BATCH]:
                _remove(db, path)  # Another process may have got here first.
                _add(shelf, path, stamps[path], withdrawn)


def _is_of_pack(path: str) -> bool:
    return path.startswith(f"{layout.FOLDER}/")


def _has_id(db: sqlite3.Connection, note_id: str) -> bool:
    return bool(db.execute("SELECT 1 FROM notes WHERE id = ?", (note_id,)).fetchone())


def _remove(db: sqlite3.Connection, path: str) -> None:
    if row := db.execute("SELECT id FROM notes WHERE path = ?", (path,)).fetchone():
        db.execute("DELETE FROM notes WHERE path = ?", (path,))
        store.remove(db, "note", row[0])


def _add(shelf: Shelf, path: str, stamp: str, withdrawn: Collection[str]) -> None:
    db = shelf.db
    try:
        note = shelf.load(path)
    except UserError as error:
        broken = (path, stamp, masking.mask(str(error)))
        db.execute("INSERT INTO notes (path, stamp, problem) VALUES (?, ?, ?)", broken)
        return
    if _is_of_pack(path) and _has_id(db, note.id):
        return
    note = _as_indexed(shelf, note, stamp)
    status = "withdrawn" if note.id in withdrawn else note.status
    digest = note.entry.digest
    note = replace(note, title=masking.mask(note.title), body=masking.mask(note.body))
    described = (note.id, digest, status, note.title, note.category, note.origin, note.time)
    lists = map(json.dumps, (note.tags, note.aliases, _places(note)))
    db.execute(
        "INSERT INTO notes VALUES (?, ?, NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (path, stamp, *described, *lists, *briefing.place(note)),
    )
    if status == "admitted":
        store.put(db, _document(note))


def _as_indexed(shelf: Shelf, note: Note, stamp: str) -> Note:
    """With an id that no other note has, and a time."""
    note_id, name = note.id, shelf.name_of(note.path)
    while _has_id(shelf.db, note_id):
        note_id, name = parser.id_by_name(name, note.personal), f"./{name}"
    # The time of a record's file is only that of the clone.
    saved = 0 if note.origin == "prose" else int(stamp.partition(":")[0] or 0) / 1e9
    return replace(note, id=note_id, time=note.time or saved)


def _places(note: Note) -> list[str]:
    """The files and folders that it is about. A pattern stands for the folder that it starts in."""
    return [_GLOB.sub("", path) or ROOT_MODULE for path in note.paths]


def _document(note: Note) -> store.Document:
    # As in Obsidian, a search for `ops` finds `ops/deploy`.
    tags = [f"tag:{each}" for tag in note.tags for each in lineage(tag)[:-1]]
    labels = [f"category:{note.category}", *tags, *store.path_labels(_places(note))]
    return store.Document(
        "note",
        note.id,
        _passages(note),
        note.path,
        note.title,
        names=[*note.tags, *note.aliases, note.applies_when],
        files=note.paths,
        labels=list(dict.fromkeys(labels))[:_MAX_LABELS],
        time=note.time,
        fades=bool(note.time) and not note.evergreen,
        data={"superseded": True} if note.superseded else {},
    )


def _passages(note: Note) -> Iterator[store.Passage]:
    weight = 1 if note.origin in ("prose", "stated") else store.INFERRED
    weight *= _SUPERSEDED if note.superseded else 1
    found = _merged(list(parser.paragraphs(note.body, note.line)))
    # The first passage is cited when only the title matches, so it should say the most.
    gist = briefing.gist(found)
    for each in sorted(found, key=lambda each: each is not gist):
        yield store.Passage(each.text, each.line, context=each.heading, weight=weight)
    if not found:
        yield store.Passage(note.title, 1, weight=weight)


def _merged(found: list[Paragraph]) -> list[Paragraph]:
    """At most so many passages, each padded so that its lines keep their numbers."""
    size = len(found) // _MAX_PASSAGES + 1
    if size == 1:
        return found
    merged = []
    for start in range(0, len(found), size):
        first, *rest = found[start : start + size]
        lines = first.text.split("\n")
        for each in rest:
            lines += [""] * (each.line - first.line - len(lines)) + each.text.split("\n")
        merged.append(first._replace(text="\n".join(lines)))
    return merged


def _fingerprint(project: Project, db: sqlite3.Connection) -> str:
    state = (Shelf(project, db).stamps(), sorted(rules.withdrawn_ids(project)))
    return hashlib.sha256(json.dumps(state).encode()).hexdigest()


def _update(project: Project, db: sqlite3.Connection) -> None:
    update(Shelf(project, db), rules.withdrawn_ids(project))


PART = index.Part(
    notes.PART_NAME, SCHEMA, _fingerprint, _update, (store.PART, records.PART, verified_files.PART)
)
