"""`kg relocate`: taking nodes out of harm's way."""

import os
from collections.abc import Sequence
from contextlib import suppress
from typing import TypedDict

from knowledge_graph.core.errors import UserError
from knowledge_graph.entries import misplaced, nodes
from knowledge_graph.lifecycle import ledger
from knowledge_graph.runtime.project import Project, lineage


class Move(TypedDict):
    path: str
    to: str
    reason: str


class Report(TypedDict):
    dry_run: bool
    moved: list[Move]
    diff: str


def relocate(project: Project, paths: Sequence[str] = (), dry_run: bool = False) -> Report:
    """Move the nodes that `kg lint` names, at or below `paths` if any are given: all, or none."""
    with ledger.opened(project) as book:
        moved: list[Move] = []
        for path, reason in _in_harms_way(project, paths).items():
            moved.append({"path": path, "to": misplaced.move(book.draft, path), "reason": reason})
        diff = book.draft.diff()
        if not dry_run:
            book.save()
            for link in filter(os.path.islink, (project.path(each["path"]) for each in moved)):
                os.unlink(link)
            book.reindex()
    return {"dry_run": dry_run, "moved": moved, "diff": diff}


def _in_harms_way(project: Project, paths: Sequence[str]) -> dict[str, str]:
    found = {}
    for path in nodes.paths(project):
        if not paths or not set(paths).isdisjoint(lineage(path)):
            with suppress(UserError):  # `kg lint` reports a node that cannot be read.
                found[path] = misplaced.harm(project, path, nodes.load(project, path).readable)
    return {path: reason for path, reason in found.items() if reason}
