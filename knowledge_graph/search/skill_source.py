"""The user's own skills as documents. Only a name and description is kept; the file stays put."""

import os
import re
import sqlite3
from dataclasses import dataclass

from knowledge_graph.core import files, index
from knowledge_graph.core.errors import UserError
from knowledge_graph.documents import frontmatter, store
from knowledge_graph.runtime import localfiles, userdata
from knowledge_graph.runtime.project import Project

_FILE = "SKILL.md"
_OURS = "knowledge-graph"


@dataclass(frozen=True)
class Header:
    name: str
    description: str
    line: int

    @property
    def passage(self) -> store.Passage:
        return store.Passage(self.description, self.line)


def header(path: str, text: str) -> Header | None:
    """What a SKILL.md says of itself; None for another file, or one that says nothing."""
    if os.path.basename(path).lower() != _FILE.lower():
        return None
    front = frontmatter.split_as_hosts(text)[0]
    description, line = _value(front, "description")
    name = _value(front, "name")[0] or os.path.basename(os.path.dirname(path))
    return Header(name, description, line) if description else None


def _value(front_matter: str, key: str) -> tuple[str, int]:
    # Not parsed as YAML: hosts accept a description with a bare `: ` in it, and many have one.
    found = re.search(
        rf"^{key}:[ \t]*(?:[>|][+-]?\s)?(.*(?:\n(?:[ \t].*)?)*)", front_matter, re.M | re.I
    )
    if not found:
        return "", 0
    return " ".join(found[1].split()).strip("\"'"), front_matter.count("\n", 0, found.start()) + 2


def stamps() -> dict[str, str]:
    """A skill that is installed for several hosts counts once."""
    paths: dict[str, str] = {}
    for folder in filter(os.path.isdir, userdata.skill_folders()):
        for name in sorted(os.listdir(folder)) if os.access(folder, os.R_OK) else ():
            if name != _OURS and (path := _file_in(os.path.join(folder, name))):
                paths.setdefault(name, path)
    return {path: localfiles.stamp(path) for path in paths.values()}


def _file_in(folder: str) -> str:
    spellings = (os.path.join(folder, name) for name in (_FILE, _FILE.lower(), "Skill.md"))
    # SQLite cannot store a name that is not valid Unicode.
    return next((p for p in spellings if os.path.isfile(p) and files.printable(p) == p), "")


def _update(project: Project, db: sqlite3.Connection) -> None:
    wanted = stamps()
    with index.writing(db):
        for path, _ in wanted.items() ^ store.stamps(db, "skill").items():
            store.remove(db, "skill", path)
            if path in wanted:
                store.put(db, _document(path, wanted[path]))


def _document(path: str, stamp: str) -> store.Document:
    try:
        found = header(path, files.read_text(path).readable)
    except UserError as error:
        return store.Document("skill", path, path=path, stamp=stamp, data={"problem": str(error)})
    if not found:
        return store.Document("skill", path, path=path, stamp=stamp)
    return store.Document(
        "skill",
        path,
        [found.passage],
        path,
        found.name,
        names=[found.description],
        stamp=stamp,
        data={"skill": found.name},
    )


PART = index.Part("skill documents", "", lambda *_: ascii(stamps()), _update, (store.PART,))
