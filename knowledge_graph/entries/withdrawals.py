"""Withdrawn entries, shared through git: a file each, so that branches never conflict."""

import hashlib
import os
import re
from typing import cast, get_args

import yaml

from knowledge_graph.core import yamlio
from knowledge_graph.core.errors import UserError
from knowledge_graph.entries import nodes
from knowledge_graph.entries.model import Entry, Origin
from knowledge_graph.runtime import formats
from knowledge_graph.runtime.knowledge import node_files
from knowledge_graph.runtime.knowledge.rules import WITHDRAWN_FOLDER
from knowledge_graph.runtime.project import ROOT_MODULE, Project

VERSION = 1

# Before a line whose quotes or length a formatter would change.
_RESTYLED = re.compile(r"""^(?=\w+: ['"]|\w+: .{72})""", re.MULTILINE)


def record(entry: Entry, reason: str, by: str) -> tuple[str, str]:
    """The path and text of the file that withdraws `entry`."""
    # What was drawn from a conversation or a failure, and never admitted, stays private.
    is_private = entry.status == "candidate" and entry.origin != "history"
    is_private = is_private or node_files.is_personal(entry.path)
    fields = {"version": VERSION, "id": entry.id, "module": entry.module}
    fields |= {"kind": "note"} if entry.kind == "note" else {}
    fields |= {} if is_private or not entry.text else {"text": entry.text}
    fields |= {} if entry.origin == "unknown" else {"origin": entry.origin}
    fields |= {} if is_private or not entry.evidence else {"evidence": " ".join(entry.evidence)}
    text = yaml.safe_dump(
        fields | {"reason": reason, "by": by}, sort_keys=False, allow_unicode=True, width=1000
    )
    # Named by its content too, as two branches may withdraw one entry for different reasons.
    name = f"{entry.id}.{hashlib.sha256(text.encode()).hexdigest()[:6]}.yaml"
    return f"{WITHDRAWN_FOLDER}/{name}", _RESTYLED.sub("# prettier-ignore\n", text)


def load_all(project: Project) -> dict[str, Entry]:
    """By id. `meta` holds `reason` and `by`, and `path` is the record."""
    return {entry.id: entry for entry in records(project)}


def records(project: Project) -> list[Entry]:
    """An entry has several if it was withdrawn on several branches."""
    folder = project.path(WITHDRAWN_FOLDER)
    names = sorted(os.listdir(folder)) if os.path.isdir(folder) else []
    return [_load(project, name) for name in names if name.endswith(".yaml")]


def _load(project: Project, name: str) -> Entry:
    """The name alone withdraws an entry, so a broken record loses only its details."""
    path = f"{WITHDRAWN_FOLDER}/{name}"
    try:
        fields = yamlio.parse_mapping(nodes.load(project, path).readable, path, typed=False)
        formats.refuse_newer(fields, VERSION, path)
    except (UserError, formats.NewerFormatError) as error:
        fields = {"reason": f"unknown: {error}"}
    origin = fields.get("origin")
    return Entry(
        name.partition(".")[0],
        str(fields.get("text") or ""),
        str(fields.get("module") or ROOT_MODULE),
        kind="note" if fields.get("kind") == "note" else "rule",
        status="withdrawn",
        origin=cast(Origin, origin) if origin in get_args(Origin) else "unknown",
        evidence=tuple(str(fields.get("evidence") or "").split()),
        path=path,
        meta={key: str(fields.get(key) or "") for key in ("reason", "by")},
    )
