"""All that history and the log have on a module or file, for a person or a model to word rules."""

import os
import sqlite3
from collections.abc import Iterator
from dataclasses import asdict
from itertools import islice
from typing import TypedDict, cast

from knowledge_graph.catalog import rule_index
from knowledge_graph.core import index
from knowledge_graph.core.errors import UserError
from knowledge_graph.core.files import printable
from knowledge_graph.entries import nodes, withdrawals
from knowledge_graph.entries.model import EntryJson
from knowledge_graph.lifecycle import entry_actions
from knowledge_graph.mining import (
    cochange,
    failures,
    history,
    repeats,
    revert_messages,
    reverts,
    subjects,
)
from knowledge_graph.mining.revert_messages import Message
from knowledge_graph.runtime import filekinds, git
from knowledge_graph.runtime.guard import fingerprints, hunks
from knowledge_graph.runtime.guard.hunks import Hunk
from knowledge_graph.runtime.prediction.predict_evidence import SHORT_HASH
from knowledge_graph.runtime.project import ROOT_MODULE, Project, lineage
from knowledge_graph.runtime.text import masking, quoting, tokens
from knowledge_graph.tasks.evident_pairs import Ties

_ROOT_NAMES = ("root", "(root)")
_REASON_TOKENS = 70
_BODY_TOKENS = 120
_FILES = 3
_COMPARED_FIXES = 150
_EXAMINED_PAIRS = 60
_SHOWN_OF_GROUP = 3
_DIFF_LINES = 10
_LINE_TOKENS = 40


class Commit(TypedDict):
    commit: str
    subject: str
    time: int
    files: list[str]


class Explained(Commit):
    reason: str
    body: str
    diff: str  # a few of the changed lines


class Reverted(Explained):
    came_back: bool  # what it took out was landed again, so no rule should forbid that


class Repeated(TypedDict):
    times: int
    shared: list[str]
    commits: list[Explained]  # the latest few


class Failure(TypedDict):
    error: str
    command: str
    times: int


class Report(TypedDict):
    module: str
    path: str  # the file that was asked about, or else the module
    commits: int
    repeated: list[Repeated]
    reverts: list[Reverted]
    fixes: list[Explained]
    companions: list[cochange.PairReport]
    failures: list[Failure]
    rules: list[EntryJson]


Changes = dict[str, list[Hunk]]  # by commit


def report(project: Project, path: str, limit: int) -> Report:
    """Up to `limit` of each kind, for a file, or for a module and the folders below it."""
    scope = nodes.resolve(project, path)
    if not os.path.exists(project.path(scope)):
        if path not in _ROOT_NAMES:
            raise UserError(f"{path} is not a file or folder of this project.")
        scope = ROOT_MODULE
    module = entry_actions.module_for(project, scope)
    with index.current(project, rule_index.PART, cochange.PART) as db:
        commits = _commits(db, scope)
        undone = [each for each in commits if subjects.is_revert(each["subject"])][:limit]
        fixes = list(islice(_lasting_fixes(commits), max(limit, _COMPARED_FIXES)))
        changes = _changes(project, db, [*undone, *fixes])
        pairs = cochange.steady_pairs(db, "file", with_bursts=False, both_ways=True)
        known = [
            *rule_index.select(db, "status = 'admitted'"),
            *withdrawals.load_all(project).values(),
        ]
    return {
        "module": module,
        "path": scope,
        "commits": len(commits),
        "repeated": _repeated(project, fixes, changes, limit),
        "reverts": [_reverted(project, each, changes) for each in undone],
        "fixes": [_explained(project, each, changes) for each in fixes[:limit]],
        "companions": _companions(project, pairs, scope, limit),
        "failures": _failures(project, scope)[:limit],
        # The user's prose is in the model's context already.
        "rules": [e.as_json() for e in known if e.module == module and e.origin != "prose"],
    }


def _lasting_fixes(newest_first: list[Commit]) -> Iterator[Commit]:
    """A fix that was reverted teaches the wrong lesson."""
    later_reverts: list[Message] = []
    for commit in newest_first:
        message = Message(commit["commit"], commit["subject"], "")
        if subjects.is_revert(message.subject):
            later_reverts.append(message)
            continue
        is_undone = any(revert_messages.undoes(each, message) for each in later_reverts)
        if subjects.is_fix(message.subject) and not is_undone:
            yield commit


def _repeated(
    project: Project, fixes: list[Commit], changes: Changes, limit: int
) -> list[Repeated]:
    compared = [repeats.Fix(each["subject"], changes[each["commit"]]) for each in fixes]
    found: list[Repeated] = []
    for members, shared in repeats.groups(compared)[: (limit + 1) // 2]:
        latest = [_explained(project, fixes[at], changes) for at in members[:_SHOWN_OF_GROUP]]
        words = list(map(quoting.inert, shared))
        found.append({"times": len(members), "shared": words, "commits": latest})
    return found


def _companions(
    project: Project, pairs: list[cochange.Pair], scope: str, limit: int
) -> list[cochange.PairReport]:
    """Those that start in `scope`, less the tests and whatever else one search shows."""
    own = cochange.one_way(pair for pair in pairs if scope in lineage(pair.path))
    of_code = [p for p in own if not (filekinds.is_test(p.path) or filekinds.is_test(p.partner))]
    ties = Ties(project)
    hidden = (p for p in of_code[:_EXAMINED_PAIRS] if not ties.are_evident(p.path, p.partner))
    return [cast(cochange.PairReport, asdict(pair)) for pair in islice(hidden, limit)]


def _failures(project: Project, scope: str) -> list[Failure]:
    found: list[Failure] = []
    for each in failures.logged(project):
        if scope in each.paths or any(scope in lineage(module) for module in each.modules):
            found.append(
                {"error": each.headline, "command": each.command, "times": len(each.times)}
            )
    return found


def _commits(db: sqlite3.Connection, scope: str) -> list[Commit]:
    """Those that changed code which is still there, newest first."""
    prefix = "" if scope == ROOT_MODULE else f"{scope}/"
    rows = db.execute(
        "SELECT hash, subject, time, group_concat(path, '//') FROM history"
        " WHERE focused AND present AND (substr(path, 1, ?) = ? OR path = ?)"
        " GROUP BY commit_id ORDER BY commit_id DESC",
        (len(prefix), prefix, scope),
    )
    return [
        {"commit": name, "subject": subject, "time": time, "files": files}
        for name, subject, time, paths in rows
        if (files := sorted(path for path in paths.split("//") if not filekinds.is_noise(path)))
    ]


def _changes(project: Project, db: sqlite3.Connection, commits: list[Commit]) -> Changes:
    """What each did to its files of today. Tests count only where nothing else changed."""
    files = {each["commit"]: each["files"] for each in commits}
    found: Changes = {name: [] for name in files}
    options = ("-p", "-m", "--first-parent", "--no-walk", "--format=%x00%H", *files, "--")
    log = git.ask(project.root, *hunks.git_arguments("log", *options)) if files else ""
    for record in printable(log).split("\0")[1:]:
        name, *lines = record.split("\n")
        for file in hunks.from_diff(lines) if name in files else ():
            if history.current_name(db, file[0].path) in files[name]:
                found[name] += file
    for name, own in found.items():
        found[name] = [hunk for hunk in own if not filekinds.is_test(hunk.path)] or own
    return found


def _reverted(project: Project, commit: Commit, changes: Changes) -> Reverted:
    came_back = reverts.has_come_back(project, commit["commit"])
    return {**_explained(project, commit, changes), "came_back": came_back}


def _explained(project: Project, commit: Commit, changes: Changes) -> Explained:
    message = reverts.body(project, commit["commit"])
    reason = reverts.explanation(message)
    body = " ".join(revert_messages.prose(message))
    # A merge often repeats its title.
    reason, body = ("" if text in commit["subject"] else text for text in (reason, body))
    return {
        **commit,
        "commit": commit["commit"][:SHORT_HASH],
        "subject": quoting.inert(commit["subject"]),
        "reason": tokens.shorten(quoting.inert(reason), _REASON_TOKENS),
        "body": tokens.shorten(quoting.inert(body), _BODY_TOKENS),
        "diff": quoting.inert(_short_diff(changes[commit["commit"]])),
        "files": sorted(commit["files"], key=filekinds.is_test)[:_FILES],
    }


def _short_diff(changed: list[Hunk]) -> str:
    """Replaced code first, as it shows the mistake beside its remedy."""
    lines: list[str] = []
    for hunk in sorted(changed, key=_dullness):
        removed, added = (_code(side)[: _DIFF_LINES // 2] for side in (hunk.removed, hunk.added))
        if len(lines) + len(removed) + len(added) < _DIFF_LINES + 1 and (removed or added):
            lines.append(f"@@ {hunk.path.rpartition('/')[2]}:{hunk.line}")
            lines += [f"- {line}" for line in removed] + [f"+ {line}" for line in added]
    return "\n".join(lines)


def _dullness(hunk: Hunk) -> tuple[bool, bool]:
    is_telling = any(map(fingerprints.is_meaningful, hunk.removed + hunk.added))
    return not is_telling, not (hunk.removed and hunk.added)


def _code(lines: list[str]) -> list[str]:
    # Masked before it is cut, or half a secret would pass.
    return [masking.shorten(line.strip(), _LINE_TOKENS) for line in lines if fingerprints.of(line)]
