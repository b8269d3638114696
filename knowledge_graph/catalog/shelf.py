"""Where notes lie: in the project, or in the user's data folder."""

import os
import sqlite3
from collections.abc import Container, Iterator
from dataclasses import dataclass, replace

from knowledge_graph.core import files
from knowledge_graph.core.errors import UserError
from knowledge_graph.entries import nodes
from knowledge_graph.notes import parser, records
from knowledge_graph.notes.model import MAX_BYTES, Note, slug
from knowledge_graph.packs import layout, verified_files
from knowledge_graph.runtime import localfiles
from knowledge_graph.runtime.knowledge import notes
from knowledge_graph.runtime.project import Project

ENDINGS = (".md", ".markdown")


@dataclass(frozen=True)
class Shelf:
    """A folder of notes, and the store that indexes them. Personal paths are absolute."""

    project: Project
    db: sqlite3.Connection
    personal: bool = False

    @property
    def folder(self) -> str:
        return notes.personal_folder() if self.personal else notes.FOLDER

    def stamps(self) -> dict[str, str]:
        """Every note's path, with a value that changes when the file does."""
        found = dict(self._walk(self.folder))
        for folder in () if self.personal else records.folders(self.db):
            found |= {path: stamp for path, stamp in self._walk(folder) if records.is_record(path)}
        for path in () if self.personal else verified_files.served(self.db, "note"):
            found[path] = localfiles.stamp(self.project.path(path))
        # SQLite cannot store a name that is not valid Unicode.
        return {p: stamp for p, stamp in found.items() if p.isascii() or files.printable(p) == p}

    def name_of(self, path: str) -> str:
        return path.removeprefix(f"{self.folder}/")

    def file(self, path: str) -> files.TextFile:
        """A project's index and links may have come with a clone, so they cannot lead out of it."""
        real = self.project.path(path)
        if not self.personal and os.path.realpath(real) != real:
            nodes.resolve(self.project, path)
        if not (self.personal or self.project.path(path).startswith(self.project.root + os.sep)):
            raise UserError(f"{path} is outside the project, so it was left alone.")
        if not os.path.isfile(real):
            raise UserError(f"{path} is not a file, or is a link to nothing.")
        return files.read_text(real, path, MAX_BYTES)

    def load(self, path: str) -> Note:
        """Raises UserError, naming the file, if it is broken."""
        text, name = self.file(path).readable, self.name_of(path)
        if "\0" in text:
            raise UserError(f"{path}: not a text file.")
        if in_pack := layout.split(path)[1].removeprefix("notes/"):
            return replace(parser.parse(text, path, in_pack), origin="prose")  # It is only read.
        note = parser.parse(text, path, name, self.personal)
        if name != path:
            return note
        # A record's own `id`, such as 0001, is unique only in its folder.
        return replace(
            note, id=parser.id_by_name(path, False), category="decisions", origin="prose"
        )

    def free_path(self, note: Note, taken: Container[str] = ()) -> str:
        """Where a new note goes: under its title, with its id too if another file is there."""
        stem = f"{self.folder}/{note.category}/{slug(note.title)}"
        choices = (f"{stem}.md", f"{stem}-{note.id[-6:]}.md")
        for path in choices:
            if path not in taken and not os.path.lexists(self.project.path(path)):
                return path if self.personal else nodes.resolve(self.project, path)
        raise UserError(f"{choices[-1]} is in the way. Nothing was saved: move it first.")

    def _walk(self, folder: str) -> Iterator[tuple[str, str]]:
        """Hidden folders, such as `.obsidian` and `.trash`, and links to folders are left out."""
        if not self.personal and self.project.relative(folder) != folder:
            return
        try:
            children = list(os.scandir(self.project.path(folder)))
        except OSError:
            return
        for child in children:
            if child.name.startswith("."):
                continue
            if child.is_dir(follow_symlinks=False):
                yield from self._walk(f"{folder}/{child.name}")
            elif child.name.lower().endswith(ENDINGS):
                yield f"{folder}/{child.name}", localfiles.stamp(child.path)
