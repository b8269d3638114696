"""Mem0's JSON: a list of memories, or an export in a schema of the user's own."""

import hashlib
import json
from typing import Any

from knowledge_graph.core import limits
from knowledge_graph.core.errors import UserError
from knowledge_graph.core.files import printable
from knowledge_graph.documents import frontmatter
from knowledge_graph.notes.model import slug
from knowledge_graph.sharing.bundle import Bundle
from knowledge_graph.sharing.importers import drafting
from knowledge_graph.sharing.portable import NoteFile

# Of `get_all`, the command line, and the migration script.
_LIST_KEYS = ("results", "memories", "data", "records")
_TEXT_KEYS = ("memory", "text", "content")
_OWNER_KEYS = ("user_id", "agent_id", "app_id", "run_id")
_TITLE_LENGTH = 80


def memories(document: object) -> list[Any] | None:
    """The list of memories, if that is what `document` holds."""
    held = [document.get(key) for key in _LIST_KEYS] if isinstance(document, dict) else [document]
    lists = (each for each in held if isinstance(each, list))
    return next((each for each in lists if not each or any(map(_text_key, each))), None)


def read(document: object, name: str) -> Bundle:
    found, listed = Bundle(), memories(document)
    if listed is None and not isinstance(document, dict):
        raise UserError(f"{name}: expected a list of memories, each with a `memory`.")
    limits.check_total(name, len(listed or ()))
    if listed is None and isinstance(document, dict):
        # `false` and 0 are answers too.
        found.notes = [_of_field(k, v) for k, v in document.items() if v not in (None, "", [], {})]
    notes: dict[str, NoteFile] = {}
    for number, memory in enumerate(listed or (), 1):
        with found.trying(f"{name}: memory {number}"):
            note = _of_memory(memory)
            notes[note.name] = note
    found.notes += notes.values()
    return found


def _text_key(memory: object) -> str:
    return next((key for key in _TEXT_KEYS if isinstance(memory, dict) and key in memory), "")


def _of_memory(memory: Any) -> NoteFile:
    text = limits.field(memory, _text_key(memory) or "memory", str)
    if not text.strip():
        raise UserError("It has no text.")
    owners = {key: printable(str(memory[key])) for key in _OWNER_KEYS if memory.get(key)}
    # Mem0 rewords a memory under its id, so ours cannot depend on the words.
    given = printable(str(memory.get("id") or ""))
    note_id = f"mem0-{hashlib.sha256(ascii(given or (text, owners)).encode()).hexdigest()[:12]}"
    fields = {
        "id": note_id,
        "title": drafting.title_of(text, _TITLE_LENGTH),
        "tags": ["mem0", *map(printable, frontmatter.list_of(memory.get("categories")))],
        "origin": "conversation",
        "created": printable(str(memory.get("created_at") or "")),
        "updated": printable(str(memory.get("updated_at") or "")),
        "mem0-id": given,
        **owners,
        "metadata": memory.get("metadata") and _dumped(memory["metadata"]),
    }
    place = f"notes/mem0/{slug(text[:200], 40)}-{note_id[-6:]}.md"
    return NoteFile(place, drafting.text_of(fields, text))


def _of_field(key: str, value: object) -> NoteFile:
    key, items = printable(key), value if isinstance(value, list) else [value]
    body = "\n".join(f"- {each if isinstance(each, str) else _dumped(each)}" for each in items)
    fields = {"title": drafting.title_of(key.replace("_", " ")), "tags": ["mem0"]}
    text = drafting.text_of(fields | {"origin": "conversation"}, body)
    return NoteFile(f"notes/mem0/{slug(key)}.md", text)


def _dumped(value: object) -> str:
    return printable(json.dumps(value, ensure_ascii=False))
