"""Errors as candidate rules: those that hooks saw solved, that the log repeats, or that a past
session repaired. All are worded here.
"""

import os
import sqlite3
from collections.abc import Iterable, Iterator

from knowledge_graph.core import index
from knowledge_graph.entries import scopes
from knowledge_graph.entries.candidates import Candidate, Sighting
from knowledge_graph.entries.model import Entry, new_id
from knowledge_graph.mining import failures
from knowledge_graph.runtime import events, localfiles
from knowledge_graph.runtime.commands import diagnostics
from knowledge_graph.runtime.guard import solutions
from knowledge_graph.runtime.project import Project, module_of

KEPT_MESSAGES = 2000
MAX_FAILURES = 10


def found(project: Project) -> Iterator[Candidate]:
    """One rule for each error that came back after it was solved."""
    for file in _files(project):
        for solution in solutions.load(project, file.name.removesuffix(".json")):
            if len(solution["seen"]) > 1:
                yield _candidate(solution)


def from_failures(project: Project) -> Iterator[Candidate]:
    """One rule for each recurring failure, however many modules it shows in."""
    # An error that was solved in one place has a better candidate, which names the fix.
    solved = diagnostics.steady(" ".join(each.entry.text for each in found(project)))
    unsolved = [
        each
        for each in failures.logged(project)
        if each.recurs
        and not each.is_red_test
        and (len(each.modules) > 1 or diagnostics.steady(each.headline) not in solved)
    ]
    for failure in unsolved[:MAX_FAILURES]:
        entry = Entry(
            new_id("failure", failure.signature),
            rule_text(failure.headline),
            scopes.common_module(failure.modules),
            section="prohibition",
            origin="failure",
            meta={"failure": failure.signature},
        )
        context = {"command": failure.command} if failure.command else {}
        yield Candidate(entry, _sightings(failure.times), failure.modules, context=context)


def rule_text(error: str, fix: str = "", command: str = "") -> str:
    """The rule says as much as its source knows."""
    quoted = error.replace("`", "'")
    if not fix:
        return f"Avoid what keeps failing here with `{quoted}`"
    if not command:
        return f'The error "{error}" is fixed in {fix}'
    return f"If `{command}` fails with `{quoted}` → {fix}"


def entry_id(module: str, key: str, file: str) -> str:
    """It leaves out the fix, so that solving an error another way proposes no second rule."""
    return new_id(module, f"{key} {file}")


def _candidate(solution: "solutions.Solution") -> Candidate:
    module = module_of(next(iter(solution["edits"])))
    text = rule_text(solution["error"], solutions.describe(solution, most=1))
    named = entry_id(module, solution["key"], solution["details"].get("file", ""))
    return Candidate(Entry(named, text, module, origin="failure"), _sightings(solution["seen"]))


def _sightings(times: Iterable[tuple[int, str]]) -> tuple[Sighting, ...]:
    return tuple(Sighting(time, session) for time, session in times)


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
    _propose(project, found(project))


def _propose(project: Project, candidates: Iterable[Candidate]) -> None:
    if recurring := list(candidates):
        from knowledge_graph.lifecycle import entry_actions  # It loads slowly.

        entry_actions.propose(project, recurring)


PART = index.Part(
    "recurring",
    "",
    lambda project, _: localfiles.stamp(os.path.join(project.data, solutions.FOLDER)),
    _update,
)
FAILURES = index.Part(
    "proposed-failures",
    "",
    lambda project, _: localfiles.stamp(events.log_path(project)),
    lambda project, _: _propose(project, from_failures(project)),
)
