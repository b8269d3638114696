"""Masking again what was stored by a release that knew fewer secrets."""

import io
import json
import os
import sqlite3
from pathlib import Path

from knowledge_graph.core import index
from knowledge_graph.eventlog import rotation
from knowledge_graph.runtime import agentstate, faults, formats, localfiles
from knowledge_graph.runtime.project import Project
from knowledge_graph.runtime.session import brief
from knowledge_graph.runtime.text import masking

# What commands, errors and conversations put in our files lies under these keys.
_TEXT_KEYS = (
    *("err", "cmd", "runs", "q", "error", "command", "edits", "how", "details", "text", "context"),
    *("goal", "requests", "todo", "reply", "note"),
)
_QUOTED_KEYS = tuple(f'"{key}"'.encode() for key in _TEXT_KEYS)
_OBJECTS = ("data/candidates/", "data/solved/", "handoffs/", f"data/{faults.FAULT_FILE}")
_SHORT_MASK = "***"  # No longer than any secret.
_FORMAT = 1


def remask(project: Project) -> None:
    from knowledge_graph import snapshots  # It loads slowly, and is needed once a release.

    with rotation.held_off(project):
        stored = snapshots.present(project)
        for path in Path(project.data, agentstate.FOLDER).glob("*"):
            stored[f"data/{agentstate.FOLDER}/{path.name}.jsonl"] = str(path)
        for path in Path(project.data).glob(f"worktrees/*/{brief.SNAPSHOT_FILE}"):
            stored[f"data/{path.parent.name}/{path.name}"] = str(path)
        stored[f"data/{faults.FAULT_FILE}"] = os.path.join(project.data, faults.FAULT_FILE)
        for name, file in stored.items():
            _remask_file(name, file)
    snapshots.rewrite(project, _remasked)


def _remask_file(name: str, path: str) -> None:
    old = localfiles.read(path)
    new = _remasked(name, old)
    if new != old and name.endswith(".jsonl"):
        # Hooks may be appending, and readers keep offsets, so each line keeps its place.
        with open(path, "r+b") as file:
            file.write(new)
    elif new != old:
        localfiles.replace(path, new.decode("utf-8", "replace"))


def _remasked(name: str, data: bytes) -> bytes:
    """`name` is the file's name in a snapshot. What a person wrote is left alone."""
    if name.startswith("data/") and name.endswith(".jsonl"):
        return b"".join(map(_line, io.BytesIO(data)))
    if name.startswith("data/") and name.endswith(brief.SNAPSHOT_FILE):
        return masking.mask(data.decode("utf-8", "replace")).encode()
    stored = localfiles.parse_object(data) if name.startswith(_OBJECTS) else {}
    entry = stored.get("entry")
    is_written = isinstance(entry, dict) and entry.get("origin") not in ("failure", "conversation")
    if is_written or formats.is_newer(stored, _FORMAT):
        return data
    masked = _masked(stored)
    return data if masked == stored else json.dumps(masked).encode()


def _line(line: bytes) -> bytes:
    """`line` masked, at the same length."""
    if not line.endswith(b"\n") or not any(key in line for key in _QUOTED_KEYS):
        return line
    stored = localfiles.parse_object(line)
    masked = _masked(stored)
    if masked == stored:
        return line
    text = json.dumps(masked, ensure_ascii=False, separators=(",", ":"))
    for spelled in (text, text.replace(masking.MASK, _SHORT_MASK)):
        data = spelled.encode("utf-8", "backslashreplace")
        if len(data) < len(line):
            return data.ljust(len(line) - 1) + b"\n"
    return line


def _masked(value: object, is_text: bool = False) -> object:
    if isinstance(value, dict):
        return {key: _masked(each, is_text or key in _TEXT_KEYS) for key, each in value.items()}
    if isinstance(value, list) and is_text and all(isinstance(each, str) for each in value):
        return _masked_words(value)
    if isinstance(value, list):
        return [_masked(each, is_text) for each in value]
    return masking.mask(value) if is_text and isinstance(value, str) else value


def _masked_words(texts: list[str]) -> list[str]:
    """A command is kept as its words, and a secret is known by the word before it."""
    if texts and all(text.split() == [text] for text in texts):
        return masking.mask(" ".join(texts)).split(" ")
    return [masking.mask(text) for text in texts]


def _update(project: Project, _: sqlite3.Connection) -> None:
    remask(project)


# A changed schema rebuilds the index, whose notes and subjects of commits are masked too.
_SCHEMA = f"-- Masking, version {masking.VERSION}."
PART = index.Part("remasking", _SCHEMA, lambda *_: str(masking.VERSION), _update)
