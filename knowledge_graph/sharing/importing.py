"""Taking in an export or another tool's memory: a plan first, and then all of it or nothing."""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypedDict, cast

from knowledge_graph import snapshots
from knowledge_graph.core import journal, limits
from knowledge_graph.lifecycle import ledger
from knowledge_graph.runtime.project import Project
from knowledge_graph.sharing import planning, sources


@dataclass(frozen=True)
class Options:
    form: str = ""  # one of `sources.FORMATS`; told from the source if empty
    personal: bool = False
    into: str = ""  # a folder among the notes
    overwrite: bool = False
    skip_refused: bool = False


class PlannedStep(TypedDict):
    action: planning.Action
    kind: str
    id: str
    text: str
    path: str
    remark: str


class Imported(TypedDict):
    format: str
    dry_run: bool
    counts: dict[str, int]  # by action
    plan: list[PlannedStep]
    refused: list[str]
    snapshot: str | None


def run(project: Project, source: Path, options: Options, write: bool) -> Imported:
    form, found = sources.read(source, options.form)
    limits.check_total(source, sum(found.counts.values()))
    prefix = options.into and f"{limits.inner_path(options.into.rstrip('/'))}/"
    found.notes = [
        replace(note, name=prefix + note.name, personal=note.personal or options.personal)
        for note in found.notes
    ]
    with ledger.opened(project) as book:
        plan, snapshot = planning.plan(book, found, options.overwrite), None
        if not options.skip_refused:
            found.raise_refusals("Nothing was imported.")
        if write and plan.contents:
            reason = f"before importing {source.absolute().name}"
            snapshot = snapshots.create(project, reason, plan.contents)["id"]
            journal.write(plan.contents, project)
            book.reindex()
    return {
        "format": form,
        "dry_run": not write,
        "counts": dict.fromkeys(planning.ACTIONS, 0) | Counter(step.action for step in plan.steps),
        "plan": [cast(PlannedStep, step._asdict()) for step in plan.steps],
        "refused": found.refused,
        "snapshot": snapshot,
    }
