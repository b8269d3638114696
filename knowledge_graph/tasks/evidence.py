"""All that history and the log have on one module, for a person or a model to word rules from."""

import os
import sqlite3
from dataclasses import asdict
from typing import TypedDict, cast

from knowledge_graph.catalog import rule_index
from knowledge_graph.core import index
from knowledge_graph.core.errors import UserError
from knowledge_graph.entries import withdrawals
from knowledge_graph.entries.model import EntryJson
from knowledge_graph.lifecycle import entry_actions
from knowledge_graph.mining import cochange, failures, reverts, subjects
from knowledge_graph.runtime import filekinds
from knowledge_graph.runtime.prediction.predict_evidence import SHORT_HASH
from knowledge_graph.runtime.project import ROOT_MODULE, Project, lineage
from knowledge_graph.runtime.text import masking

_REASON_TOKENS = 70
_FILES = 3


class Commit(TypedDict):
    commit: str
    subject: str
    time: int
    files: list[str]


class Explained(Commit):
    reason: str


class Failure(TypedDict):
    error: str
    command: str
    times: int


class Report(TypedDict):
    module: str
    commits: int
    reverts: list[Explained]
    fixes: list[Explained]
    companions: list[cochange.PairReport]
    failures: list[Failure]
    rules: list[EntryJson]


def report(project: Project, path: str, limit: int) -> Report:
    """Up to `limit` of each kind, for the module of `path` and the folders below it."""
    module = entry_actions.module_for(project, path)
    if not os.path.isdir(project.path(module)):
        raise UserError(f"{path} is not a file or folder of this project.")
    with index.current(project, rule_index.PART, cochange.PART) as db:
        commits = _commits(db, module)
        undone = [each for each in commits if subjects.is_revert(each["subject"])]
        fixes = [e for e in commits if e not in undone and subjects.is_fix(e["subject"])]
        pairs = cochange.steady_pairs(db, "file", with_bursts=False, both_ways=True)
        known = [
            *rule_index.select(db, "status = 'admitted'"),
            *withdrawals.load_all(project).values(),
        ]
    companions = _companions(pairs, module)
    failed = [f for f in failures.logged(project) if any(module in lineage(m) for m in f.modules)]
    return {
        "module": module,
        "commits": len(commits),
        "reverts": [_explained(project, each) for each in undone[:limit]],
        "fixes": [_explained(project, each) for each in fixes[:limit]],
        "companions": [cast(cochange.PairReport, asdict(pair)) for pair in companions[:limit]],
        "failures": [
            {"error": each.headline, "command": each.command, "times": len(each.times)}
            for each in failed[:limit]
        ],
        # The user's prose is in the model's context already.
        "rules": [e.as_json() for e in known if e.module == module and e.origin != "prose"],
    }


def _companions(pairs: list[cochange.Pair], module: str) -> list[cochange.Pair]:
    """Those that start in `module`; a pair with both ends there, in its stronger direction."""
    return cochange.one_way(pair for pair in pairs if module in lineage(pair.path))


def _commits(db: sqlite3.Connection, module: str) -> list[Commit]:
    """Those that changed code which is still there, newest first."""
    prefix = "" if module == ROOT_MODULE else f"{module}/"
    rows = db.execute(
        "SELECT hash, subject, time, group_concat(path, '//') FROM history"
        " WHERE focused AND present AND substr(path, 1, ?) = ?"
        " GROUP BY commit_id ORDER BY commit_id DESC",
        (len(prefix), prefix),
    )
    return [
        {"commit": name, "subject": subject, "time": time, "files": files}
        for name, subject, time, paths in rows
        if (files := sorted(path for path in paths.split("//") if not filekinds.is_noise(path)))
    ]


def _explained(project: Project, commit: Commit) -> Explained:
    reason = reverts.explanation(reverts.body(project, commit["commit"]))
    reason = "" if reason in commit["subject"] else reason  # A merge often repeats its title.
    return {
        **commit,
        "commit": commit["commit"][:SHORT_HASH],
        "subject": masking.mask(commit["subject"]),
        "reason": masking.shorten(reason, _REASON_TOKENS),
        "files": sorted(commit["files"], key=filekinds.is_test)[:_FILES],
    }
