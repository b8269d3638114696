"""The rules that git history supports, worded without a model, best first."""

import os
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from knowledge_graph.core import folder_kinds, tree
from knowledge_graph.entries.candidates import Candidate, Sighting
from knowledge_graph.entries.model import Entry, new_id
from knowledge_graph.mining import objections, reverts
from knowledge_graph.mining.cochange import Level
from knowledge_graph.runtime.project import Project, module_of
from knowledge_graph.runtime.text import quoting
from knowledge_graph.tasks import companions
from knowledge_graph.tasks.companions import Habit

_PARTNERS = 2
_TITLE_TOKENS = 30
_REVERT_WORTH = 0.75  # On the scale of `Pair.strength`: as much as 12 changes out of 12.


@dataclass(frozen=True)
class Finding:
    candidate: Candidate
    worth: float
    doubt: str = ""  # the gate that it fails; none if the evidence is strong
    names: tuple[str, ...] = ()  # A rule that has all of these says it already.


def findings(project: Project, db: sqlite3.Connection) -> list[Finding]:
    """From commits and code alone, so that every clone finds the same. Needs `cochange.PART`."""
    found = [
        *map(_reverted, reverts.explained(project, db)),
        *_companions(companions.of_files(project, db), "file"),
        *_companions(companions.of_modules(project, db), "module"),
    ]
    excluded = tree.excluder(project)
    kept = [
        each
        for each in found
        if folder_kinds.deserves_node(each.candidate.entry.module)
        and all(os.path.exists(project.path(p)) and not excluded(p) for p in _paths(each))
    ]
    return sorted(kept, key=lambda each: (bool(each.doubt), -each.worth))


def _paths(finding: Finding) -> list[str]:
    return finding.candidate.context["paths"].split("\n")


def _companions(habits: list[Habit], level: Level) -> Iterator[Finding]:
    """One rule for each file or module. Neighbours that follow each other share theirs."""
    by_path = defaultdict(list)
    for habit in sorted(habits, key=lambda habit: bool(habit.doubt)):
        by_path[habit.pair.path].append(habit)
    strong = {(each.pair.path, each.pair.partner) for each in habits if not each.doubt}
    said: set[str] = set()
    for path, (first, *others) in by_path.items():
        if path in said:
            continue
        chosen = [first, *(each for each in others if not each.doubt)][:_PARTNERS]
        partners = sorted(each.pair.partner for each in chosen)
        is_mutual = level == "file" and all(
            module_of(partner) == module_of(path) and (partner, path) in strong
            for partner in partners
        )
        if is_mutual:
            said.update(partners)
        yield _companion(first, partners, level, is_mutual)


def _companion(habit: Habit, others: list[str], level: Level, is_mutual: bool) -> Finding:
    first = habit.pair
    module = module_of(first.path) if level == "file" else first.path
    paths = sorted([first.path, *others]) if is_mutual else [first.path, *others]
    names = [path.rpartition("/")[2] for path in paths]
    subject, *partners = _spelled(paths, module, level)
    text = (
        f"When changing one of {', '.join([subject, *partners[:-1]])} and {partners[-1]}, "
        f"check the other{'s' * (len(partners) > 1)}"
        if is_mutual
        else f"When changing {subject}, check {' and '.join(partners)} too"
    )
    entry = Entry(
        new_id(module, f"changes with {paths[0]}"),
        text,
        module,
        section="when-changing",
        origin="history",
        evidence=tuple(first.commits[:1]),
    )
    seen = tuple(Sighting(time, commit=name) for name, time in habit.commits)
    context = {"paths": "\n".join(paths), "support": f"{first.together} of {first.total} commits"}
    candidate = Candidate(entry, seen, context=context)
    return Finding(candidate, first.strength, habit.doubt, tuple(names))


def _spelled(paths: list[str], module: str, level: Level) -> list[str]:
    """The module's own files by name, unless a file at the root could be taken for one."""
    if level == "module":
        return [f"`{path}/`" for path in paths]
    prefix = f"{module}/" if all("/" in path for path in paths) else ""
    return [
        f"`{path.removeprefix(prefix) if module_of(path) == module else path}`" for path in paths
    ]


def _reverted(revert: reverts.Revert) -> Finding:
    module = module_of(revert.path)
    title = quoting.inline(revert.title, "commit text", _TITLE_TOKENS)
    reason = quoting.enclosed(revert.reason, objections.QUOTED_TOKENS)
    name = revert.path.rpartition("/")[2]
    entry = Entry(
        new_id(module, f"reverted {revert.title}"),
        f"Do not redo this reverted change to `{name}`, {title}, reason: {reason}",
        module,
        section="prohibition",
        origin="history",
        evidence=(revert.hash,),
    )
    context = {"paths": revert.path, "support": "reverted, and not brought back"}
    candidate = Candidate(entry, (Sighting(revert.time, commit=revert.hash),), context=context)
    return Finding(candidate, _REVERT_WORTH, names=(revert.title,))
