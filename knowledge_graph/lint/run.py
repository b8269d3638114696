"""Running every check on the project's nodes and notes."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from typing import TypedDict, cast

from knowledge_graph.catalog import note_index
from knowledge_graph.core import index
from knowledge_graph.core.errors import UserError
from knowledge_graph.entries import misplaced, nodes, scopes
from knowledge_graph.entries.markup import SUPERSEDED
from knowledge_graph.freshness import codebase, states
from knowledge_graph.freshness.codebase import Codebase
from knowledge_graph.graph import stated, superseding
from knowledge_graph.lint import fields, imports, links, wording
from knowledge_graph.lint.gone_names import GoneNames
from knowledge_graph.lint.page import Finding, Kind, Page
from knowledge_graph.runtime.knowledge import notes, rules
from knowledge_graph.runtime.project import Project, lineage
from knowledge_graph.runtime.text import masking

# How much a guide says is its author's choice.
_ADVICE = ("too-long", "heavy-import")


class FindingJson(TypedDict):
    path: str
    line: int
    kind: Kind
    message: str
    advice: bool  # nothing is wrong, though it could be better


class Report(TypedDict):
    findings: list[FindingJson]
    files: int
    notices: list[str]  # worth knowing, but no reason to fail a build


def report(project: Project, paths: Sequence[str] = (), skip: Sequence[str] = ()) -> Report:
    """For the files and folders in `paths`, or else the whole project, less the kinds in `skip`."""
    with index.current(project, note_index.PART) as db:
        query = "SELECT path, problem FROM notes WHERE path GLOB ?"
        problems = dict(db.execute(query, (f"{notes.FOLDER}/*",)).fetchall())
    chosen = _chosen(project, [*nodes.paths(project), *problems], paths)
    with codebase.opened(project) as code:
        names = GoneNames(code)
        found = {e for p in chosen for e in _of_file(names, p, p in problems, problems.get(p))}
        found |= {each for each in _against_links(code) if each.path in chosen}
    found = {each for each in found if each.kind not in skip}
    masked = (replace(each, message=masking.mask(each.message)) for each in sorted(found))
    findings = list(map(_as_json, masked))
    notices = nodes.misencoded(project, chosen)
    if "misplaced" not in skip:
        notices += _misplaced_prose(project, chosen)
    return {"findings": findings, "files": len(chosen), "notices": notices}


def faults(found: Report) -> list[FindingJson]:
    return [each for each in found["findings"] if not each["advice"]]


def _as_json(finding: Finding) -> FindingJson:
    return cast(FindingJson, asdict(finding) | {"advice": finding.kind in _ADVICE})


def _chosen(project: Project, known: list[str], paths: Sequence[str]) -> list[str]:
    for path in paths:
        if not os.path.lexists(project.path(path)):
            raise UserError(f"There is no file or folder {path}.")
    named = [path for path in paths if os.path.isfile(project.path(path))]
    inside = [path for path in known if not paths or _is_within(project, path, paths)]
    # A link to another node would repeat all its findings.
    real = {path: project.relative(path) for path in sorted({*named, *inside})}
    return [path for path, target in real.items() if target == path or target not in real]


def _is_within(project: Project, path: str, paths: Sequence[str]) -> bool:
    """A node under `.claude/rules/` counts as lying in its module too."""
    module = scopes.home(path, rules.text_now(project, path))
    return not set(paths).isdisjoint([*lineage(path), *lineage(module)])


def _of_file(names: GoneNames, path: str, is_note: bool, problem: str | None) -> Iterator[Finding]:
    code = names.code
    if problem:
        yield _broken(path, problem)
    try:
        page = Page(path, nodes.load(code.project, path).readable)
    except UserError as error:
        yield from [] if problem else [_broken(path, str(error))]
        return
    found = [*wording.secrets(page), *wording.conflicts(page), *links.dead_links(code, page)]
    if not is_note:
        found += _of_node(code, names, page)
    elif not problem:
        found += fields.misread(page)
    yield from (each for each in found if each.line not in page.excused)


def _of_node(code: Codebase, names: GoneNames, page: Page) -> Iterator[Finding]:
    fresh = [states.of_rule(code, rule) for rule in states.our_rules(code, page.path)]
    for each in (each for each in fresh if each.state == "stale"):
        message = f"{each.reason}. If the rule still holds: kg confirm {each.rule.id}"
        yield Finding(page.path, each.rule.line, "stale", message)
    # An anchor already tells what became of the paths in its rule.
    anchored = {e.rule.line for e in fresh if any(f.fate != "same" for f in e.followed)}
    yield from links.dead_paths(code, page, anchored)
    yield from names.findings(page, anchored)
    yield from wording.unfinished(page)
    yield from wording.length(page)
    yield from wording.our_rules(page)
    if misplaced.ours_in(page.path, page.text) and (harm := _harm(code.project, page)):
        yield Finding(page.path, 1, "misplaced", harm)
    if not page.is_skill:
        yield from imports.findings(code.project, page)


def _misplaced_prose(project: Project, paths: Sequence[str]) -> Iterator[str]:
    """A node with nothing of ours in it may lie where it does on purpose."""
    for path in paths:
        with suppress(UserError):
            page = Page(path, nodes.load(project, path).readable)
            if not misplaced.ours_in(path, page.text) and (harm := _harm(project, page)):
                yield f"{path}: {harm}"


def _harm(project: Project, page: Page) -> str:
    harm = misplaced.harm(project, page.path, page.text)
    return f"{harm}. To move it: kg relocate" if harm else ""


def _against_links(code: Codebase) -> Iterator[Finding]:
    for rule in superseding.out_of_step(code.db, stated.read(code.project)[0]):
        successor = rule.meta.get(SUPERSEDED)
        fault = f"is superseded by {successor}" if successor else "is no longer superseded"
        message = f"{rule.id} {fault}, and this node does not show that: run kg update"
        yield Finding(rule.path, rule.line, "stale", message)


def _broken(path: str, problem: str) -> Finding:
    place = re.match(rf"{re.escape(path)}(?::(\d+))?:? ", problem)
    return Finding(
        path, int(place[1] or 1) if place else 1, "broken", problem[place.end() if place else 0 :]
    )
