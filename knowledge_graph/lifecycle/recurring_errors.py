"""Errors that came back after they were solved, as candidate rules."""

import os
import sqlite3
from collections.abc import Iterator

from knowledge_graph.core import index
from knowledge_graph.entries.candidates import Candidate, Sighting
from knowledge_graph.entries.model import Entry, new_id
from knowledge_graph.lifecycle import entry_actions
from knowledge_graph.runtime import localfiles
from knowledge_graph.runtime.guard import solutions
from knowledge_graph.runtime.project import Project, module_of

KEPT_MESSAGES = 2000


def found(project: Project) -> Iterator[Candidate]:
    for file in _files(project):
        for solution in solutions.load(project, file.name.removesuffix(".json")):
            if len(solution["seen"]) > 1:
                yield _candidate(solution)


def entry_id(module: str, key: str, file: str) -> str:
    """It leaves out the fix, so that solving an error another way proposes no second rule."""
    return new_id(module, f"{key} {file}")


def _candidate(solution: "solutions.Solution") -> Candidate:
    module = module_of(next(iter(solution["edits"])))
    text = f'The error "{solution["error"]}" is fixed in {solutions.describe(solution, most=1)}'
    named = entry_id(module, solution["key"], solution["details"].get("file", ""))
    entry = Entry(named, text, module, origin="failure")
    return Candidate(entry, tuple(Sighting(time, session) for time, session in solution["seen"]))


def _files(project: Project) -> list[os.DirEntry[str]]:
    """The latest first."""
    folder = os.path.join(project.data, solutions.FOLDER)
    if not os.path.isdir(folder) or os.path.islink(folder):
        return []
    stored = [file for file in os.scandir(folder) if file.name.endswith(".json")]
    return sorted(stored, key=lambda file: -file.stat(follow_symlinks=False).st_mtime)


def _update(project: Project, _: sqlite3.Connection) -> None:
    for file in _files(project)[KEPT_MESSAGES:]:
        os.unlink(file.path)
    if recurring := list(found(project)):
        entry_actions.propose(project, recurring)


PART = index.Part(
    "recurring",
    "",
    lambda project, _: localfiles.stamp(os.path.join(project.data, solutions.FOLDER)),
    _update,
)
