"""Merging two machines' files so that no text is lost. A file is known by its blob's id."""

import glob
import posixpath
import re
from collections.abc import Mapping
from typing import TypedDict, cast

from knowledge_graph.catalog import note_catalog
from knowledge_graph.runtime.project import Project

Tree = Mapping[str, str]

_COPY = re.compile(r"\.conflict-[0-9a-f]{8}(?=\.\w+$)")
_STEM_BYTES = 200  # Leaves room for the suffix in a name of 255.


class NoteName(TypedDict):
    id: str
    path: str
    title: str


class Conflict(NoteName):
    copy: NoteName


def merged(base: Tree, ours: Tree, theirs: Tree) -> dict[str, str]:
    """Where both changed a file, theirs keeps its name and ours lies beside it.

    An edit outlives a deletion. The names depend only on the texts, so a repeat adds nothing.
    """
    found, copies = {}, {}
    for path in sorted({*ours, *theirs}):
        old, mine, other = base.get(path), ours.get(path), theirs.get(path)
        if mine in (old, other) or other == old:
            kept = mine if other == old else other
        elif mine and other:
            kept, copies[_copy_of(path, mine)] = other, mine
        elif (edited := mine or other) and (moved := _moved(path, base, theirs if mine else ours)):
            kept, copies[_copy_of(moved, edited)] = None, edited
        else:
            kept = mine or other
        if kept:
            found[path] = kept
    for path, blob in copies.items():
        while found.get(path, blob) != blob:  # An earlier copy of this text has been edited since.
            path = _copy_of(path, blob)
        found[path] = blob
    return found


def conflicts(project: Project) -> list[Conflict]:
    """Each copy that still lies beside its note. Every machine lists them, until one is deleted."""
    query = "SELECT id, path, title FROM notes WHERE status = 'admitted' AND path GLOB ? ORDER BY 2"
    with note_catalog.opened(project) as notes:
        return [
            cast(Conflict, dict(note) | {"copy": dict(copy)})
            for db in (shelf.db for shelf in notes.shelves if shelf.personal)
            for copy in db.execute(query, ("*.conflict-*",)).fetchall()
            if _COPY.search(copy["path"])
            for note in db.execute(query, (glob.escape(_COPY.sub("", copy["path"])),))
        ]


def _copy_of(path: str, blob: str) -> str:
    folder, name = posixpath.split(path)
    stem, ending = posixpath.splitext(name)
    stem = stem.encode()[:_STEM_BYTES].decode("utf-8", "ignore")
    return posixpath.join(folder, f"{stem}.conflict-{blob[:8]}{ending}")


def _moved(path: str, base: Tree, side: Tree) -> str:
    """Where the side that lacks `path` has put it, as a change of category does."""
    name = posixpath.basename(path)
    return next((p for p in sorted(side) if p not in base and posixpath.basename(p) == name), "")
