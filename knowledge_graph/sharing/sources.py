"""Telling what a file or folder is, and reading it."""

import os
import re
import sys
from collections.abc import Callable
from pathlib import Path

from knowledge_graph.core import files, limits
from knowledge_graph.core.errors import UserError
from knowledge_graph.sharing import bundle, vault
from knowledge_graph.sharing.bundle import Bundle
from knowledge_graph.sharing.importers import (
    claude_code,
    cursor,
    markdown,
    mcp_memory,
    mem0,
    review_comments,
)

_OF_FILES: dict[str, Callable[[Path], Bundle]] = {
    "vault": vault.read,
    "markdown": markdown.read,
    "claude-code": claude_code.read,
    "cursor": cursor.read,
}
_OF_JSON: dict[str, Callable[[object, str], Bundle]] = {"json": bundle.from_json, "mem0": mem0.read}
FORMATS = (*_OF_JSON, *_OF_FILES, "mcp-memory", "github")
STDIN = Path("-")
_JSON_START = re.compile(r"[\s\[]*[{\]]")


def read(source: Path, form: str = "") -> tuple[str, Bundle]:
    """The format, told from the source unless it is given, and what the source holds."""
    if source == STDIN:
        if form in _OF_FILES:
            raise UserError(f"--from {form} reads files, and not standard input. Name them.")
        data = sys.stdin.buffer.read(limits.MAX_TOTAL_BYTES + 1)
        limits.check_total("stdin", 0, len(data))
        return _of_text(files.decode(data, "stdin").readable, Path("stdin"), form)
    if not os.path.exists(source):
        raise UserError(f"{source}: there is no such file or folder.")
    form = form or _format_by_name(source)
    if form in _OF_FILES:
        return form, _OF_FILES[form](source)
    if source.is_dir():
        raise UserError(f"{source} is a folder, and --from {form} reads one file. Name that.")
    real = source.resolve()
    text = limits.read(real.parent, real.name, limits.MAX_TOTAL_BYTES)
    return _of_text(text, source, form)


def _of_text(text: str, source: Path, form: str) -> tuple[str, Bundle]:
    if not text.strip():
        raise UserError(f"{source.name}: the file is empty.")
    if form == "mcp-memory" or (not form and mcp_memory.is_one(text)):
        return "mcp-memory", mcp_memory.read(text, source.name)
    if form == "github" or (not form and review_comments.is_one(text)):
        return "github", review_comments.read(text, source.name)
    ending = source.suffix.lower()
    if not (form or ending == ".json" or (ending != ".jsonl" and _JSON_START.match(text))):
        raise _unknown(source.name)
    document = limits.parse_json(text, source.name)
    form = form or _format_of(document, source.name)
    return form, _OF_JSON[form](document, source.name)


def _format_by_name(source: Path) -> str:
    if cursor.is_one(source):
        return "cursor"
    if not source.is_dir():
        return "markdown" if markdown.is_page(source.name) else ""
    if (source / vault.MANIFEST).exists():
        return "vault"
    return "claude-code" if claude_code.is_one(source) else "markdown"


def _format_of(document: object, name: str) -> str:
    if isinstance(document, dict) and document.get("format") == bundle.FORMAT:
        return "json"
    if mem0.memories(document) is not None:
        return "mem0"
    raise _unknown(name)


def _unknown(name: str) -> UserError:
    return UserError(
        f"{name}: not a format that is known by its shape. Nothing was imported: "
        f"name it with --from ({', '.join(FORMATS)})."
    )
