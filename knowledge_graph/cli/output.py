"""Text for people: colour on a terminal, and never an escape code out of the user's data."""

import os
import posixpath
import unicodedata
from collections.abc import Sequence

import click

from knowledge_graph.core.files import printable

_LONG_PAIR = 60
_CONTROLS = dict.fromkeys([*range(9), *range(11, 32), *range(127, 160)])


class Styled(str):
    """Text that is clean already, and whose escape codes are ours."""


def clean(text: object) -> str:
    return text if isinstance(text, Styled) else printable(str(text)).translate(_CONTROLS)


def say(*parts: object, err: bool = False) -> None:
    """Print one line. Pass styled text as a part of its own: an f-string would lose its style."""
    colour = False if os.environ.get("NO_COLOR") else None
    click.echo(" ".join(map(clean, parts)), err=err, color=colour)


def bold(text: object) -> Styled:
    return Styled(click.style(clean(text), bold=True))


def dim(text: object) -> Styled:
    # Codes around nothing would keep a table from trimming the end of its row.
    return Styled(click.style(clean(text), dim=True) if text != "" else "")


def coloured(text: object, colour: str) -> Styled:
    return Styled(click.style(clean(text), fg=colour))


def table(rows: Sequence[Sequence[object]], indent: int = 2) -> None:
    """Print rows with their columns aligned."""
    cells = [[clean(cell) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = (c + " " * (w - _width(c)) for c, w in zip(row, widths, strict=True))
        say(Styled(" " * indent + "  ".join(padded).rstrip()))


def _width(cell: str) -> int:
    """In a terminal's columns, of which a Chinese character takes two."""
    text = click.unstyle(cell)
    return len(text) + sum(
        not c.isascii() and unicodedata.east_asian_width(c) in "WF" for c in text
    )


def arrow(path: str, partner: str) -> str:
    """`path → partner`. If that is long, a shared folder is written once, as git shows a rename."""
    folder = posixpath.commonpath([posixpath.dirname(path), posixpath.dirname(partner)])
    if not folder or len(path + partner) <= _LONG_PAIR:
        return f"{path} → {partner}"
    return f"{folder}/{{{path[len(folder) + 1 :]} → {partner[len(folder) + 1 :]}}}"


def show_diff(diff: str) -> None:
    colours = {"+": "green", "-": "red", "@": "cyan"}
    for line in diff.splitlines():
        say(coloured(line, colours[line[0]]) if line[:1] in colours else line)
