"""The host's own memory files as documents. They are private, so they are never stored."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from knowledge_graph.core import files
from knowledge_graph.core.errors import UserError
from knowledge_graph.documents import store
from knowledge_graph.runtime.project import Project
from knowledge_graph.search import text_source
from knowledge_graph.sessions import host_memory

KIND = "memory"

_MAX_FILES = 300
_MAX_BYTES = 200_000


def texts(project: Project) -> dict[str, str]:
    """The text of each file, by the name under which it is cited: `memory/FILE`."""
    folder = host_memory.folder_of(project)
    paths = sorted(p for p in folder.iterdir() if p.suffix.lower() == ".md") if folder else []
    found = {}
    for path in paths[:_MAX_FILES]:
        with suppress(UserError):
            if path.is_file():
                name = f"{KIND}/{files.printable(path.name)}"
                found[name] = files.read_text(path, limit=_MAX_BYTES).readable
    return found


@contextmanager
def opened(project: Project) -> Iterator[sqlite3.Connection | None]:
    if not (found := texts(project)):
        yield None
        return
    with closing(sqlite3.connect(":memory:")) as db:
        db.executescript(store.SCHEMA)
        for name, text in found.items():
            store.add(db, text_source.documents(name, text, KIND))
        yield db
