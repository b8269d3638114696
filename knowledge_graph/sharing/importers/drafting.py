"""What the importers share: loose front matter in, and a note's file out."""

import re
import textwrap
from collections.abc import Mapping
from typing import Any

from knowledge_graph.core.errors import UserError
from knowledge_graph.core.files import TextFile
from knowledge_graph.documents import frontmatter
from knowledge_graph.entries import checks
from knowledge_graph.notes.model import MAX_TITLE_LENGTH

_KEY = re.compile(r"^[ \t]*([\w-]+):[ \t]*(.*(?:\n[ \t]*- .*)*)", re.M)
_ITEM = re.compile(r"^[ \t]*- ", re.M)


def loosely(text: str, name: str) -> tuple[dict[str, Any], str]:
    """A file's fields and body. Its front matter need not be YAML, which `globs: *.ts` is not."""
    front, body = frontmatter.split(text, name)
    try:
        return frontmatter.fields(front, name), body
    except UserError:
        return {key.lower(): _loose_value(value) for key, value in _KEY.findall(front)}, body


def text_of(fields: Mapping[str, object], body: str) -> str:
    front = frontmatter.changed("", fields, "")
    body = TextFile(body).readable.strip("\n").rstrip()
    return frontmatter.join(front, body and f"{body}\n")


def title_of(text: str, length: int = MAX_TITLE_LENGTH) -> str:
    line = checks.one_line(text.strip().partition("\n")[0][: length * 4]).lstrip("# ")
    # Text with no spaces, such as Chinese, would be shortened to nothing.
    return textwrap.shorten(line, length, placeholder="…").lstrip("…") or line[:length]


def _loose_value(written: str) -> str | list[str]:
    first, *items = (each.strip().strip("\"'") for each in _ITEM.split(written))
    return items or first
