"""Finding the folders of decision records (ADRs) that a project already has."""

import os
import re
import sqlite3

from knowledge_graph.core import files, index, tree
from knowledge_graph.runtime import localfiles, settings
from knowledge_graph.runtime.project import Project, module_of

_FOLDER = re.compile(
    r"(?:^|/)(?:adrs?"
    r"|(?:architectur(?:e|al)[-_ ]|design[-_ ])?decision(?:s|[-_ ](?:records|log)))$",
    re.I,
)
_NOT_A_RECORD = re.compile(
    r"(?:^|/)(?:readme|_?index|claude|agents|skill|(?:[^/]*[-_.])?template)\.\w+$", re.I
)
_NOT_OURS = re.compile(r"(?:^|/)(?:\.knowledge|fixtures|testdata|vendor|third_party)/")
_POINTER = ".adr-dir"  # adr-tools names its folder in this file.
# Listing every file is too slow for each query. A new folder changes one of these.
_WATCHED = (".", "doc", "docs", "doc/architecture", "docs/architecture", _POINTER)


def folders(db: sqlite3.Connection) -> list[str]:
    return [row[0] for row in db.execute("SELECT path FROM record_folders")]


def is_record(path: str) -> bool:
    return not _NOT_A_RECORD.search(path)


def _fingerprint(project: Project, db: sqlite3.Connection) -> str:
    staged = os.path.join(project.git_root or project.root, ".git", "index")
    watched = (*_WATCHED, settings.CONFIG_FILE, staged)
    return " ".join(localfiles.stamp(project.path(path)) for path in watched)


def _update(project: Project, db: sqlite3.Connection) -> None:
    holding = set(map(module_of, tree.with_extension(project, ".md")))
    pointer = localfiles.read(project.path(_POINTER), last=1000).decode("utf-8-sig", "replace")
    named = project.relative(pointer.strip()) if pointer.strip() else None
    found = [
        (folder,)
        for folder in holding - {"."}
        if _FOLDER.search(folder) or folder == named
        if not _NOT_OURS.search(folder) and files.printable(folder) == folder
    ]
    with index.writing(db):
        db.execute("DELETE FROM record_folders")
        db.executemany("INSERT INTO record_folders VALUES (?)", found)


PART = index.Part(
    "record folders", "CREATE TABLE record_folders (path TEXT);", _fingerprint, _update
)
