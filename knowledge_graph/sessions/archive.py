"""The masked turns of transcripts that their host has deleted: a JSON file each, in the user's
data folder. The index of sessions is a cache, and these are the only other copy."""

import hashlib
import json
import os
import sqlite3
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from knowledge_graph.runtime import formats, localfiles, userdata
from knowledge_graph.runtime.project import Project
from knowledge_graph.runtime.text import masking
from knowledge_graph.runtime.transcripts.turns import Origin, Turn

FOLDER = "sessions"
VERSION = 1

_TURN_KEYS = ("role", "text", "time", "tool", "action", "paths", "failed", "error")


class Archived(NamedTuple):
    origin: Origin
    path: str  # where the transcript was
    turns: list[Turn]


def is_writable(project: Project) -> bool:
    """Not in a sandbox that allows only the project."""
    return os.access(userdata.project_folder(project), os.W_OK)


def remove(project: Project, key: str) -> None:
    path = _folder(project) / _file_name(key)
    if path.exists() and is_writable(project):
        path.unlink(missing_ok=True)


def beyond(project: Project, keys: Iterable[str]) -> list[Path]:
    """The files of other transcripts than these."""
    known = set(map(_file_name, keys))
    return sorted(path for path in _folder(project).glob("*.json") if path.name not in known)


def save(project: Project, transcript: sqlite3.Row, turns: Iterable[Turn]) -> None:
    fields = {key: transcript[key] for key in ("session", "agent", "host", "branch", "path")}
    listed = [{key: getattr(turn, key) for key in _TURN_KEYS} for turn in map(_masked, turns)]
    userdata.make_project_folder(project, FOLDER)
    path = str(_folder(project) / _file_name(transcript["key"]))
    formats.refuse_newer(localfiles.read_json(path), VERSION, path)
    localfiles.replace(path, json.dumps({"version": VERSION, **fields, "turns": listed}))


def load(path: Path) -> Archived:
    """Masked again, as a later release knows more secrets. Raises OSError if it is unreadable."""
    stored = localfiles.read_json(str(path))
    if formats.is_newer(stored, VERSION):
        raise OSError("written by a newer release")
    try:
        origin = Origin(stored["host"], stored["session"], "")
        origin = origin._replace(agent=stored["agent"], branch=stored["branch"])
        turns = [Turn(**turn | {"paths": tuple(turn["paths"])}) for turn in stored["turns"]]
        return Archived(origin, stored["path"], list(map(_masked, turns)))
    except (KeyError, TypeError) as error:
        raise OSError("damaged") from error


def _masked(turn: Turn) -> Turn:
    return turn._replace(text=masking.mask(turn.text), error=masking.mask(turn.error))


def _folder(project: Project) -> Path:
    return Path(userdata.project_folder(project), FOLDER)


def _file_name(key: str) -> str:
    return f"{hashlib.sha256(key.encode()).hexdigest()[:24]}.json"
