"""How often undoing a fix is caught, and how often ordinary work raises the alarm.

    python -m benchmarks.undone_fixes REPOSITORY… [--commits N] [--warm-up N]

Commits are replayed oldest first. Each is checked against the fixes before it, and only then
learned from, so nothing looks ahead. Later messages are read only to tell which commits were bad.
"""

import argparse
import re
import sqlite3
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from benchmarks import harness
from knowledge_graph.guard import diffs, fixes
from knowledge_graph.mining import patches
from knowledge_graph.runtime.guard import fingerprints, hunks, undone
from knowledge_graph.runtime.guard.hunks import Hunk

_REVERTED = re.compile(r"This reverts commit\s+([0-9a-f]{40})")
_BLAMED = re.compile(
    r"\b(?:regress(?:ion|ed)|introduced|broken?|caused|reverts?)(?:\s+(?:since|from|in|by|with))?"
    r"(?:\s+(?:commit|PR))?[\s:]+(#\d+|[0-9a-f]{7,40})\b|^Fixes:\s+([0-9a-f]{7,40})\b",
    re.IGNORECASE | re.MULTILINE,
)
_SQUASHED = re.compile(r"\((#\d+)\)$|^Closes (#\d+)$", re.MULTILINE)


def replayed(
    folder: str, commits: list[fixes.Commit]
) -> Iterator[tuple[fixes.Commit, list[Hunk] | None]]:
    changes = diffs.of_commits(folder, [commit.hash for commit in commits])
    return zip(commits, (changed for _, changed in changes), strict=True)


def blamed_commits(messages: dict[str, str]) -> set[str]:
    """Those that a later message reverts, or names as the cause of a fault. Oldest first."""
    earlier: dict[str, str] = {}
    found = set()
    for name, message in messages.items():
        named = ("".join(groups)[:7] for groups in _BLAMED.findall(message))
        found |= {earlier[each] for each in named if each in earlier}
        earlier[name[:7]] = name
        earlier |= {"".join(groups): name for groups in _SQUASHED.findall(message)}
    return found


def reversed_hunk(hunk: Hunk) -> Hunk:
    return Hunk(hunk.path, hunk.added, hunk.removed, hunk.line, hunk.around)


def disguised(hunk: Hunk) -> Hunk:
    """The same change in a file of another name, with other spacing."""
    removed, added, around = (
        ["\t" + line.strip().replace(", ", ",") for line in side]
        for side in (hunk.removed, hunk.added, hunk.around)
    )
    return Hunk(f"moved/renamed.{hunk.path.rpartition('/')[2]}", removed, added, 1, around)


def reason_left_out(changed: list[Hunk] | None) -> str:
    code = fixes.code_of(changed or [])
    if changed is None or hunks.size(code) > fixes.MAX_FIX_LINES:
        return "too large"
    if not code:
        return "no source file"
    return "" if any(fingerprints.net_changes(code).values()) else "comments, spacing or moves"


def score_fix(db: sqlite3.Connection, name: str, changed: list[Hunk] | None) -> Counter[str]:
    if reason := reason_left_out(changed):
        return Counter(["fixes", reason])

    def is_caught(edit: list[Hunk]) -> bool:
        return any(name.startswith(finding.source) for finding in undone.find(db, edit))

    undo = [reversed_hunk(hunk) for hunk in fixes.code_of(changed or [])]
    return Counter(
        fixes=1,
        counted=1,
        caught=is_caught(undo),
        disguised=is_caught([disguised(hunk) for hunk in undo]),
        piecemeal=any(is_caught([hunk]) for hunk in undo),
    )


def score_ordinary(db: sqlite3.Connection, code: list[Hunk], is_blamed: bool) -> Counter[str]:
    speaks = bool(undone.find(db, code))
    files = [list(file) for _, file in groupby(code, lambda hunk: hunk.path)]
    return Counter(
        ordinary=1,
        with_source=bool(code),
        alarms=speaks,
        blamed=is_blamed and bool(code),
        blamed_alarms=is_blamed and speaks,
        other=not is_blamed and bool(code),
        other_alarms=not is_blamed and speaks,
        files=len(files),
        file_alarms=sum(bool(undone.find(db, file)) for file in files),
    )


def measure(folder: str, limit: int, warm_up: int) -> Counter[str]:
    first, *commits = fixes.recent_commits(folder, limit)[::-1]
    bodies = {each.hash: each.body for each in patches.messages(folder, [c.hash for c in commits])}
    blamed = blamed_commits({c.hash: f"{c.subject}\n{bodies[c.hash]}" for c in commits})
    db = sqlite3.connect(":memory:", isolation_level=None)
    db.executescript(fixes.SCHEMA)
    fixes.count_uses(folder, db, first.hash)
    score: Counter[str] = Counter()
    counted: set[str] = set()
    for number, (commit, changed) in enumerate(replayed(folder, commits)):
        code = fixes.code_of(changed or [])
        if targets := counted.intersection(_REVERTED.findall(bodies[commit.hash])):
            named = {finding.source for finding in undone.find(db, code)}
            score.update(reverts=1, reverts_caught=any(name[:7] in named for name in targets))
        elif number >= warm_up and changed is not None and "revert" not in commit.subject.lower():
            score.update(score_ordinary(db, code, commit.hash in blamed))
        fixes.add_uses(db, fingerprints.net_changes(code))
        paths = list({hunk.path for hunk in changed or []})
        if fixes.is_remembered(commit.subject, bodies[commit.hash], paths, changed or []):
            fixes.record(db, commit, code)
            score.update(score_fix(db, commit.hash, changed))
            if not reason_left_out(changed):
                counted.add(commit.hash)
    return score


def report(scores: dict[str, Counter[str]]) -> None:
    def share(score: Counter[str], part: str, whole: str) -> str:
        return f"{score[part] / max(1, score[whole]):.{2 if 'alarms' in part else 1}%}"

    kinds = ("fixes", "no source file", "too large", "comments, spacing or moves", "counted")
    ways = ("caught", "disguised", "piecemeal")
    harness.print_table(
        ("repository", *kinds, *ways),
        [
            (name, *(s[kind] for kind in kinds), *(share(s, way, "counted") for way in ways))
            for name, s in scores.items()
        ],
    )
    print()
    harness.print_table(
        ("repository", "ordinary commits", "alarms", "of those with source", "of files", "reverts"),
        [
            (
                name,
                s["ordinary"],
                share(s, "alarms", "ordinary"),
                share(s, "alarms", "with_source"),
                share(s, "file_alarms", "files"),
                f"{s['reverts_caught']} of {s['reverts']}",
            )
            for name, s in scores.items()
        ],
    )
    print()
    harness.print_table(
        ("repository", "blamed or reverted later", "it spoke", "other source commits", "it spoke"),
        [
            (
                name,
                s["blamed"],
                f"{s['blamed_alarms']} ({share(s, 'blamed_alarms', 'blamed')})",
                s["other"],
                f"{s['other_alarms']} ({share(s, 'other_alarms', 'other')})",
            )
            for name, s in scores.items()
        ],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--commits", type=int, default=6000, help="the latest N are replayed")
    parser.add_argument("--warm-up", type=int, default=1000, help="alarms count after N commits")
    arguments = parser.parse_args()
    with harness.throwaway_home():
        scores = {
            folder.resolve().name: measure(str(folder), arguments.commits, arguments.warm_up)
            for folder in arguments.repositories
        }
    report(scores | {"all": sum(scores.values(), Counter())})


if __name__ == "__main__":
    main()
