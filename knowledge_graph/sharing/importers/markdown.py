"""Any Markdown file or folder. Names and text stay as they are, so that wikilinks hold."""

from collections.abc import Callable, Iterator
from pathlib import Path

from knowledge_graph.catalog.shelf import ENDINGS
from knowledge_graph.core import limits
from knowledge_graph.core.errors import UserError
from knowledge_graph.sharing.bundle import Bundle
from knowledge_graph.sharing.portable import NoteFile


def is_page(name: str) -> bool:
    return name.lower().endswith(ENDINGS)


def read(source: Path) -> Bundle:
    found = Bundle()
    found.notes = [NoteFile(name, text) for name, text in texts(source, found)]
    return found


def texts(
    source: Path,
    found: Bundle,
    wanted: Callable[[str], bool] = is_page,
    hidden: tuple[str, ...] = (),
) -> Iterator[tuple[str, str]]:
    """The name and text of a file, or of each in a folder. `found` notes the unreadable ones."""
    if not source.is_dir():
        real = source.resolve()
        yield source.name, limits.read(real.parent, real.name)
        return
    names = limits.listed(source, wanted, hidden)
    if not names:
        raise UserError(f"{source}: the folder holds no Markdown file to import.")
    for name in names:
        with found.trying(name):
            yield name, limits.read(source, name)
