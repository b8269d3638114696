"""Notes as hooks see them: from the stores that a refresh left."""

from __future__ import annotations

import os

from knowledge_graph.runtime import jsonio, lookup, userdata

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection

    from knowledge_graph.runtime.project import Project

PART_NAME = "notes"
FOLDER = ".knowledge/notes"

_WATCHED_FILES = 200
_OF_SECTION = (
    "SELECT id, digest, path, summary, paths FROM notes"
    " WHERE section = ? AND time >= ? AND status = 'admitted' ORDER BY time DESC, path LIMIT 50"
)


def personal_folder() -> str:
    """Personal notes are the user's in every project."""
    return os.path.join(userdata.folder(), "notes").replace(os.sep, "/")


def personal_store() -> str:
    return os.path.join(userdata.folder(), "notes.sqlite")


def open_personal() -> Connection | None:
    """The store of personal notes, if there are any."""
    if not os.path.isfile(personal_store()):
        return None
    db = lookup.connect(personal_store())
    return db if db.execute("PRAGMA user_version").fetchone()[0] else None


def inputs(project: Project) -> str:
    """A value that changes when a note is edited by hand. Only so many files are looked at."""
    waiting, total, room = [project.path(FOLDER), personal_folder()], 0, _WATCHED_FILES
    for folder in waiting:
        try:
            total += os.stat(folder).st_mtime_ns
            with os.scandir(folder) as found:
                children = [child for _, child in zip(range(room), found, strict=False)]
            room -= len(children)
            for child in (child for child in children if not child.name.startswith(".")):
                if child.is_dir(follow_symlinks=False):
                    waiting.append(child.path)
                else:
                    total += child.stat(follow_symlinks=False).st_mtime_ns
        except OSError:
            continue
    return str(total)


def identity() -> list[str]:
    """What the user's personal notes say of them, newest first."""
    from knowledge_graph.runtime.text.sections import entry_line

    db = open_personal()
    rows = db.execute(_OF_SECTION, ("identity", 0)) if db else ()
    return [
        entry_line(summary, note_id, digest)
        for note_id, digest, path, summary, _ in rows
        if os.path.isfile(path)
    ]


def digests(stores: list[Connection], path: str) -> dict[str, str]:
    """By id, that of the note at `path`."""
    query = "SELECT id, digest FROM notes WHERE path = ?"
    return {row[0]: row[1] for db in stores for row in db.execute(query, (path,))}


def of_section(project: Project, section: str, since: float = 0) -> list[tuple[str, list[str]]]:
    """The project's notes for a section of the brief, newest first: a cited line, and its paths."""
    from knowledge_graph.runtime.knowledge import rules
    from knowledge_graph.runtime.text.sections import entry_line

    db = lookup.open_index(project)
    if not db or not lookup.has_part(db, PART_NAME):
        return []
    rows = db.execute(_OF_SECTION, (section, since)).fetchall()
    retired = rules.retired_ids(project) if rows else set()
    return [
        (entry_line(f"{summary} ({path})", note_id, digest), jsonio.loads(paths))
        for note_id, digest, path, summary, paths in rows
        if note_id not in retired and os.path.isfile(project.path(path))
    ]
