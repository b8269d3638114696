"""What the user has allowed Codex to load. We only read this: the answers are theirs to give."""

import os
import re
import tomllib
from pathlib import Path
from typing import Any

from knowledge_graph.core.errors import UserError
from knowledge_graph.core.files import read_text
from knowledge_graph.installer import json_merge
from knowledge_graph.installer.jsontext import Document
from knowledge_graph.installer.wiring import CODEX_HOOKS
from knowledge_graph.runtime.project import Project


def is_used() -> bool:
    return _home().is_dir()


def trusts(project: Project) -> bool:
    folders = {
        _spelled(each) for each in (project.root, project.main_root, project.git_root) if each
    }
    return any(
        _spelled(folder) in folders and entry.get("trust_level") == "trusted"
        for folder, entry in _tables(_config().get("projects")).items()
    )


def unreviewed(project: Project) -> list[str]:
    """The events whose hook has no approval on record. A worktree uses the main checkout's file."""
    file = os.path.join(project.main_root, CODEX_HOOKS)
    states = _tables(_tables(_config().get("hooks")).get("state"))
    approved = {
        _spelled(key)
        for key, state in states.items()
        if state.get("trusted_hash") and state.get("enabled", True)
    }
    try:
        places = json_merge.our_handlers(Document(read_text(file).readable))
    except (UserError, ValueError, RecursionError):
        return []
    return [
        str(event)
        for _, event, group, _, position in (keys[0] for keys in places.values())
        if _spelled(f"{file}:{_snake_case(str(event))}:{group}:{position}") not in approved
    ]


def _home() -> Path:
    return Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")


def _config() -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(_home() / "config.toml").readable)
    except (UserError, ValueError):
        return {}


def _tables(value: object) -> dict[str, dict[str, Any]]:
    items = value.items() if isinstance(value, dict) else ()
    return {key: table for key, table in items if isinstance(table, dict)}


def _spelled(path: str) -> str:
    return os.path.normcase(os.path.normpath(path))


def _snake_case(event: str) -> str:
    return re.sub(r"(?<=.)(?=[A-Z])", "_", event).lower()
