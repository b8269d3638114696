"""The project's notes and the user's own, listed and read as one."""

import json
import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast

from knowledge_graph.catalog import note_index
from knowledge_graph.catalog.shelf import Shelf
from knowledge_graph.core import index
from knowledge_graph.core.errors import UserError
from knowledge_graph.documents import store
from knowledge_graph.entries import candidates
from knowledge_graph.entries.model import Origin, Status
from knowledge_graph.notes import parser, writing
from knowledge_graph.notes.model import Note, NoteSummary, category_named
from knowledge_graph.runtime.knowledge import notes
from knowledge_graph.runtime.project import Project, lineage

_LISTED = "id, title, category, tags, paths, path, time, origin, status, digest, section"


class Listed(NoteSummary):
    category: str
    paths: list[str]
    time: float
    origin: Origin
    status: Status
    digest: str
    section: str  # of the brief


@dataclass(frozen=True)
class Catalog:
    shelves: list[Shelf]  # the project's, and then the personal one if there is any

    @property
    def stores(self) -> list[sqlite3.Connection]:
        return [shelf.db for shelf in self.shelves]

    def waiting(self, note_id: str) -> Note | None:
        """The candidate with this id, if it is a note."""
        found = candidates.load(self.shelves[0].project, note_id)
        return writing.of_candidate(found) if found and found.entry.kind == "note" else None

    def get(self, note_id: str) -> Note | None:
        for shelf in self.shelves:
            query = "SELECT path, status FROM notes WHERE id = ?"
            if row := shelf.db.execute(query, (note_id,)).fetchone():
                return replace(shelf.load(row[0]), id=note_id, status=row[1])
        return None

    def at(self, path: str) -> Note | None:
        """The note in this file. Raises UserError if it is broken."""
        for shelf in self.shelves:
            query = "SELECT id FROM notes WHERE path = ?"
            if row := shelf.db.execute(query, (path,)).fetchone():
                return self.get(row[0]) if row[0] else shelf.load(path)
        return None

    def named(self, name: str) -> Note:
        """The note with this id, path or title."""
        if note := self.get(name) or self.at(name):
            return note
        ids = [row["id"] for row in self.listed() if row["title"].casefold() == name.casefold()]
        if len(ids) > 1:
            raise UserError(f"{len(ids)} notes have that title. Give an id: {', '.join(ids[:10])}.")
        if not ids:
            raise UserError(f"There is no note {name}. `kg note list` shows their ids.")
        return self.named(ids[0])

    def listed(
        self, categories: Sequence[str] = (), tags: Sequence[str] = (), personal: bool | None = None
    ) -> list[Listed]:
        """Admitted notes in any of `categories` with any of `tags`, newest first."""
        chosen, wanted = set(map(category_named, categories)), set(parser.tags_of(",".join(tags)))
        found = [
            _described(row, shelf.personal)
            for shelf in self.shelves
            if personal in (None, shelf.personal)
            for row in shelf.db.execute(f"SELECT {_LISTED} FROM notes WHERE status = 'admitted'")
            if not categories or row["category"] in chosen
        ]
        if tags:
            found = [e for e in found if any(wanted.intersection(lineage(t)) for t in e["tags"])]
        return sorted(found, key=lambda each: (-each["time"], each["path"]))

    def count(self) -> int:
        query = "SELECT count(*) FROM notes WHERE status = 'admitted'"
        return sum(db.execute(query).fetchone()[0] for db in self.stores)

    def problems(self) -> list[str]:
        """A sentence for each note that could not be read."""
        query = "SELECT problem FROM notes WHERE problem NOT NULL ORDER BY problem"
        return [row[0] for db in self.stores for row in db.execute(query)]


@contextmanager
def opened(project: Project) -> Iterator[Catalog]:
    with index.current(project, note_index.PART) as db, beside(project, db) as catalog:
        yield catalog


@contextmanager
def beside(project: Project, db: sqlite3.Connection) -> Iterator[Catalog]:
    """Like `opened`, for an index that is open, with `indexing.PART` current."""
    with ExitStack() as stack:
        shelves = [Shelf(project, db)]
        if os.path.isdir(notes.personal_folder()):
            own = stack.enter_context(
                store.private(Path(notes.personal_store()), note_index.SCHEMA)
            )
            shelves.append(Shelf(project, own, personal=True))
            note_index.update(shelves[-1])
        yield Catalog(shelves)


def _described(row: sqlite3.Row, personal: bool) -> Listed:
    lists = {key: json.loads(row[key]) for key in ("tags", "paths")}
    return cast(Listed, dict(row) | lists | {"personal": personal})
