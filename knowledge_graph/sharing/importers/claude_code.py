"""Claude Code's auto-memory: a file for each topic, and MEMORY.md, which lists them."""

import os
import posixpath
import re
from pathlib import Path

from knowledge_graph.core.errors import UserError
from knowledge_graph.documents import frontmatter
from knowledge_graph.runtime import claude_settings
from knowledge_graph.runtime.project import Project
from knowledge_graph.sessions import host_memory
from knowledge_graph.sharing.bundle import Bundle
from knowledge_graph.sharing.importers import drafting, markdown
from knowledge_graph.sharing.portable import NoteFile

_INDEX = "memory.md"
_POINTER = re.compile(r"^[ \t]*[-*+] \[([^\]\n]+)\]\((?:\./)?([^)\n]+)\).*\n?", re.M)
_PROSE = re.compile(r"^[ \t]*[^#\s]", re.M)
_CATEGORIES = {"user": "people", "project": "projects"}


def is_one(folder: Path) -> bool:
    """Any folder of notes may have a page called Memory, but hardly one in capitals."""
    stems = (name[: -len(".md")] for name in os.listdir(folder) if name.lower() == _INDEX)
    return any(stem.isupper() or folder.resolve().name.lower() == "memory" for stem in stems)


def folder_of(project: Project) -> Path:
    """Where Claude Code keeps this project's."""
    if chosen := claude_settings.memory_folder():
        return Path(chosen)
    if found := host_memory.folder_of(project):
        return found
    projects = host_memory.projects_folder()
    raise UserError(f"No one memory folder in {projects} is this project's. Name the folder.")


def read(source: Path) -> Bundle:
    found = Bundle()
    texts = dict(markdown.texts(source, found))
    index = next((name for name in texts if name.lower() == _INDEX), "")
    listing = texts.pop(index, "")
    titles = {name: title for title, name in _POINTER.findall(listing)}
    for name, text in texts.items():
        with found.trying(name):
            found.notes.append(_note(name, text, titles.get(name, "")))
    # Older releases wrote the memories into the index itself.
    rest = _POINTER.sub(lambda line: "" if line[2] in texts else line[0], listing)
    if _PROSE.search(rest):
        with found.trying(index):
            found.notes.append(_note(index, rest, "Claude Code's memory"))
    return found


def _note(name: str, text: str, title: str) -> NoteFile:
    given, body = drafting.loosely(text, name)
    if isinstance(given.get("metadata"), dict):
        given |= given.pop("metadata")
    kind, called = (frontmatter.text_of(given.pop(key, "")) for key in ("type", "name"))
    is_personal = kind.lower() == "user"
    fields = {
        "title": drafting.title_of(title or called),
        # Memories link to each other by name.
        "aliases": [called] if called and called != posixpath.splitext(name)[0] else None,
        "applies-when": frontmatter.text_of(given.pop("description", "")),
        "tags": ["claude-code", *(["identity"] if is_personal else [kind] if kind else [])],
        "origin": "conversation",
    }
    place = f"{_CATEGORIES.get(kind.lower(), 'notes')}/claude-code/{name}"
    return NoteFile(place, drafting.text_of(given | fields, body), is_personal)
