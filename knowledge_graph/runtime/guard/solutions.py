"""Errors that were solved, and how: a local JSON file for each message, shared by all worktrees.

They cannot be rebuilt, so they are kept apart from the index, and a hook reads only one.
"""

from __future__ import annotations

import os

from knowledge_graph.runtime import formats, jsonio, localfiles
from knowledge_graph.runtime.guard import fingerprints

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypedDict

    from knowledge_graph.runtime.project import Project

    class Error(TypedDict):
        key: str  # the message's hash
        error: str  # its masked text
        details: dict[str, str]  # what else tells it apart

    class Solution(Error):
        edits: dict[str, str]  # by path, how it was changed
        seen: list[tuple[int, str]]  # the time and session of each time it struck


FOLDER = "solved"
VERSION = 1

_PER_MESSAGE = 20
_KEPT_SIGHTINGS = 200
_SHAPE = {"key": str, "error": str, "details": dict, "edits": dict, "seen": list}


def key_of(message: str) -> str:
    return f"{fingerprints.number(message):012x}"


def is_same(one: Error, other: Error) -> bool:
    """The same message, and no detail that both have and that differs."""
    ours, theirs = one["details"], other["details"]
    return one["key"] == other["key"] and all(
        # A short format adds a hint to the label.
        ours[name] == theirs[name] or (name == "label" and _starts_alike(ours[name], theirs[name]))
        for name in ours.keys() & theirs.keys()
    )


def load(project: Project, key: str) -> list[Solution]:
    """The solutions to errors with one message, latest first. What is damaged is left out."""
    stored = localfiles.read_json(_path(project, key))
    listed = stored.get("solutions") if stored.get("version") == VERSION else None
    return list(filter(_is_sound, listed)) if isinstance(listed, list) else []


def find(project: Project, error: Error) -> Solution | None:
    return next((each for each in load(project, error["key"]) if is_same(each, error)), None)


def save(project: Project, solution: Solution) -> None:
    """Put it in place of an earlier solution to the same error."""
    path = _path(project, solution["key"])
    formats.refuse_newer(localfiles.read_json(path), VERSION, path)
    others = [each for each in load(project, solution["key"]) if not is_same(each, solution)]
    solution = solution | {"seen": solution["seen"][-_KEPT_SIGHTINGS:]}
    stored = {"version": VERSION, "solutions": [solution, *others][:_PER_MESSAGE]}
    project.make_data_folder(FOLDER)
    localfiles.replace(path, jsonio.dumps(stored))


def describe(solution: Solution, most: int = 3) -> str:
    """Which files fixed it, and how."""
    shown = [f"{path} ({how})" for path, how in list(solution["edits"].items())[:most]]
    rest = len(solution["edits"]) - len(shown)
    return ", ".join(shown) + (f" and {rest} more" if rest else "")


def _starts_alike(one: str, other: str) -> bool:
    return one.startswith(other) or other.startswith(one)


def _is_sound(solution: Any) -> bool:
    return (
        isinstance(solution, dict)
        and all(isinstance(solution.get(name), kind) for name, kind in _SHAPE.items())
        and bool(solution["edits"])
        and all(
            isinstance(each, list) and [*map(type, each)] == [int, str] for each in solution["seen"]
        )
    )


def _path(project: Project, key: str) -> str:
    return os.path.join(project.data, FOLDER, f"{os.path.basename(key)}.json")
