"""Which of the packs' files the index may read: those that verify, by someone who is trusted."""

import hashlib
import os
import shutil
import sqlite3
from collections.abc import Iterator

from knowledge_graph.core import index
from knowledge_graph.core.errors import UserError
from knowledge_graph.packs import layout
from knowledge_graph.runtime import localfiles
from knowledge_graph.runtime.project import Project
from knowledge_graph.runtime.text import masking

_SCHEMA = """
CREATE TABLE pack_files (path TEXT PRIMARY KEY, kind TEXT NOT NULL);  -- kind is rules or note
CREATE TABLE pack_problems (problem TEXT NOT NULL);
"""


def served(db: sqlite3.Connection, kind: str) -> list[str]:
    query = "SELECT path FROM pack_files WHERE kind = ? ORDER BY path"
    return [row[0] for row in db.execute(query, (kind,))]


def problems(db: sqlite3.Connection) -> list[str]:
    return [row[0] for row in db.execute("SELECT problem FROM pack_problems")]


def _fingerprint(project: Project, db: sqlite3.Connection) -> str:
    if not (names := layout.names(project)):
        return ""
    from knowledge_graph.packs import signatures  # Most projects have no pack.

    trusted = signatures.trusted()
    folders = [f"{each}/{name}" for name in names for each in (layout.FOLDER, layout.SKILLS_FOLDER)]
    stamps = sorted(stamp for folder in folders for stamp in _stamps(project.path(folder)))
    state = (stamps, trusted is None or sorted(trusted), bool(shutil.which("ssh-keygen")))
    return hashlib.sha256(ascii(state).encode()).hexdigest()


def _stamps(folder: str) -> Iterator[tuple[str, str]]:
    for parent, _, names in () if os.path.islink(folder) else os.walk(folder):
        for path in (os.path.join(parent, name) for name in names):
            yield path, localfiles.stamp(path)


def _update(project: Project, db: sqlite3.Connection) -> None:
    rows, broken = [], []
    for name in layout.names(project):
        try:
            rows += _usable(project, name)
        except UserError as error:
            advice = f"Its entries are not used: restore its files, or run `kg pack update {name}`."
            broken.append((masking.mask(f"The pack {name} does not verify: {error} {advice}"),))
    with index.writing(db):
        db.execute("DELETE FROM pack_files")
        db.execute("DELETE FROM pack_problems")
        db.executemany("INSERT INTO pack_files VALUES (?, ?)", rows)
        db.executemany("INSERT INTO pack_problems VALUES (?)", broken)


def _usable(project: Project, name: str) -> list[tuple[str, str]]:
    from knowledge_graph.packs import installed, signatures

    pack = installed.load(project, name)
    if not signatures.is_trusted(pack.manifest.signer):
        return []
    return [
        (installed.place(name, file), kind)
        for kind, form in (("rules", layout.RULES_FORM), ("note", layout.NOTE_FORM))
        for file in filter(form.fullmatch, pack.files)
    ]


PART = index.Part("packs", _SCHEMA, _fingerprint, _update)
