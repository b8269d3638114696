"""The hooks' checks, run on a whole change for people and CI."""

import os
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypedDict, cast

from knowledge_graph.catalog import check_list
from knowledge_graph.core import files, index, journal
from knowledge_graph.core.errors import UserError
from knowledge_graph.entries import attached_checks, check_fields
from knowledge_graph.guard import fixes, path_findings
from knowledge_graph.mining import calibration
from knowledge_graph.runtime import git
from knowledge_graph.runtime.guard import (
    checks,
    finding,
    fingerprints,
    forgotten,
    patterns,
    undone,
    worktree,
)
from knowledge_graph.runtime.guard.finding import Finding
from knowledge_graph.runtime.guard.hunks import Hunk
from knowledge_graph.runtime.knowledge import rules
from knowledge_graph.runtime.project import Project, below

_ACCEPTED_HEADER = (
    "# Findings that `kg check` and the hooks pass over. Delete a line to hear it again."
)


@dataclass(frozen=True)
class Change:
    paths: list[str]
    hunks: list[Hunk]
    committed: list[Hunk]  # the part of it that is in history already
    whole: list[Hunk] = field(default_factory=list)  # files in which old lines count too


class FindingReport(TypedDict):
    id: str
    kind: str
    line: int
    message: str
    path: str
    source: str
    level: str  # error or warning


class Report(TypedDict):
    findings: list[FindingReport]
    files: int
    accepted: list[str]
    shallow: bool
    folder: str


def report(
    project: Project,
    staged: bool = False,
    base: str | None = None,
    strict: bool = False,
    accepted: tuple[str, ...] = (),
    paths: Sequence[str] = (),
) -> Report:
    """The findings in a change, or in whole files, less those `accepted` now or before."""
    change = _chosen(project, staged, base, paths)
    found = findings(project, change)
    if accepted:
        found = accept(project, found, accepted)
    # GitHub names files from the top of the repository.
    folder = below(project.git_root or project.root, project.root)
    return {
        "findings": [_described(each, strict) for each in found],
        "files": len(change.paths or change.whole),
        "accepted": list(accepted),
        "shallow": git.is_shallow(project.root),
        "folder": "" if folder == "." else f"{folder}/",
    }


def _described(found: Finding, strict: bool) -> FindingReport:
    level = "error" if strict or found.kind == finding.BREAKS_RULE else "warning"
    fields = {name: getattr(found, name) for name in Finding.__slots__}
    return cast(FindingReport, fields | {"level": level})


def _chosen(project: Project, staged: bool, base: str | None, paths: Sequence[str]) -> Change:
    """pre-commit runs one command line for a commit, for a range and for all files."""
    start, end = (os.environ.get(f"PRE_COMMIT_{each}_REF") for each in ("FROM", "TO"))
    if staged and start and end:
        return _between(project, start, end)
    if staged or not paths:
        change = change_of(project, staged, base)
        # Git sets this for the hooks of a commit, which an old breach must not stop.
        if "GIT_INDEX_FILE" in os.environ or set(paths) <= set(change.paths):
            return change
    return Change([], [], [], worktree.as_added(project.root, paths))


def _between(project: Project, start: str, end: str) -> Change:
    root = project.root
    fork = _fork(root, start, end)
    return Change(
        _names(root, fork, end, may_fetch=True),
        worktree.diff(root, fork, end, "--", may_fetch=True),
        worktree.diff(root, fork, "HEAD", "--", may_fetch=True),
    )


def _names(root: str, *compared: str, may_fetch: bool) -> list[str]:
    options = ("--name-only", "--relative", "--no-renames", "-z")
    return git.run(root, "diff", *options, *compared, "--", may_fetch=may_fetch).split("\0")[:-1]


def change_of(project: Project, staged: bool = False, base: str | None = None) -> Change:
    """What is staged, or else all that differs from HEAD or from where `base` branched off."""
    root = project.root
    if not project.git_root:
        raise UserError(f"{root} is not in a git repository, so there is no change to check.")
    start = git.head(root) or worktree.empty_tree(root) if base is None else _fork(root, base)
    compared = ("--cached", start) if staged else (start,)
    new = [] if staged else worktree.untracked(root)
    may_fetch = base is not None  # CI often clones without old contents.
    return Change(
        _names(root, *compared, may_fetch=may_fetch) + new,
        worktree.diff(root, *compared, "--", may_fetch=may_fetch) + worktree.as_added(root, new),
        worktree.diff(root, start, "HEAD", "--", may_fetch=True) if base else [],
    )


def findings(project: Project, change: Change) -> list[Finding]:
    """Broken rules first, then advice, less what was accepted."""
    committed = fingerprints.net_changes(fixes.code_of(change.committed))
    with index.current(project, check_list.PART, fixes.PART) as db:
        found = _bad_checks(db) + patterns.find(project, db, change.hunks + change.whole)
        found += _bad_attachments(project) + path_findings.find(project, change.paths)
        found += undone.find(db, change.hunks, committed)
    if change.paths:
        with index.current(project, calibration.PART) as db:
            found += forgotten.find(project, db, list(map(files.printable, change.paths)))
    return finding.unaccepted(project, found)


def accept(project: Project, found: list[Finding], ids: tuple[str, ...]) -> list[Finding]:
    """Record the findings with these ids in a tracked file, and return the others."""
    known = {each.id: each for each in found}
    if missing := [name for name in ids if name not in known]:
        raise UserError(
            f"This change has no finding {missing[0]}. Nothing was accepted; "
            "give the same --staged or --base as the check that printed it."
        )
    path = project.path(finding.ACCEPTED_FILE)
    if os.path.islink(path) or project.relative(finding.ACCEPTED_FILE) is None:
        raise UserError(f"{finding.ACCEPTED_FILE} is behind a link. Nothing was accepted.")
    file = files.read_text(path, finding.ACCEPTED_FILE)
    added = [f"{n} {files.printable(known[n].path)} {known[n].source}" for n in dict.fromkeys(ids)]
    lines = [file.text.rstrip() or _ACCEPTED_HEADER, *added, ""]
    journal.write({path: file.encode(file.newline.join(lines))}, project)
    return [each for each in found if each.id not in ids]


def _fork(root: str, base: str, end: str = "HEAD") -> str:
    if fork := git.ask(root, "merge-base", "--end-of-options", base, end):
        return fork
    if ".." in base:
        raise UserError(f"--base takes one revision, not a range: give {base.partition('..')[0]}.")
    raise UserError(
        f"{base!r} is not a commit that shares history with {end}. "
        "Check the name; in CI, fetch the whole history first (fetch-depth: 0)."
    )


def _bad_checks(db: sqlite3.Connection) -> list[Finding]:
    """A check that was spoiled by hand checks nothing, which must not pass for success."""
    found = []
    for rule in check_list.checked_rules(db):
        if flaw := check_fields.flaw(rule.meta):
            message = f"rule {rule.id}: {flaw}"
            found.append(
                Finding(finding.BREAKS_RULE, rule.path, rule.line, message, rule.id, message)
            )
    return found


def _bad_attachments(project: Project) -> list[Finding]:
    found = []
    retired = rules.retired_ids(project)
    for check in attached_checks.load_all(project):
        if flaw := check_fields.flaw(check.meta):
            kind, message = finding.BREAKS_RULE, f"rule {check.id}: {flaw}"
        elif check.id not in retired and not checks.stands(project, check):
            kind = finding.LOOSE_CHECK
            message = (
                f"checks nothing, as its rule is no longer in {check.meta.get('of')} in these "
                f"words. Attach it anew, and: kg enforce {check.id} --remove"
            )
        else:
            continue
        found.append(Finding(kind, check.path, 1, message, check.id, message))
    return found
