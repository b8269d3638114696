"""Histories to measure prediction on, each as a real git repository, and the questions to ask.

A history file is gzipped JSON lines: `{"repo", "initial": [path, …]}`, then one
`{"t", "a", "files": [[status, path] or ["R", old, new], …]}` for each commit, oldest first.
"""

import gzip
import hashlib
import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks import harness, repositories
from knowledge_graph.mining import gitlog
from knowledge_graph.runtime.prediction.changesets import FILES, MAX_SIZE, MODULES
from knowledge_graph.runtime.project import ROOT_MODULE, module_of

_WARM_UP = 200
_ASKED = 1000

Commit = dict[str, Any]


class History(NamedTuple):
    name: str
    folder: Path
    initial: list[str]
    commits: list[Commit]  # as in a history file, and each with its "hash"


class Question(NamedTuple):
    paths: list[str]
    truth: dict[str, set[str]]  # by level


def sources(arguments: list[Path]) -> list[Path]:
    """Each argument is a history file, a git repository, or a folder of history files."""
    return [found for each in arguments for found in sorted(each.glob("*.jsonl.gz")) or [each]]


def load(source: Path, scratch: Path) -> History:
    """The history, in a repository of its own under `scratch`."""
    if source.is_dir():
        return _cloned(source, scratch / source.name)
    with gzip.open(source, "rt", encoding="utf-8") as lines:
        header, *commits = map(json.loads, lines)
    folder = scratch / source.name.removesuffix(".jsonl.gz")
    build(folder, header["initial"], commits)
    hashes = list(gitlog.first_parents(str(folder), "HEAD"))[: len(commits)]
    named = [commit | {"hash": name} for commit, name in zip(commits, hashes[::-1], strict=True)]
    return History(header["repo"], folder, header["initial"], named)


def build(folder: Path, initial: list[str], commits: list[Commit]) -> None:
    """Make a repository with this history, whose files hold nothing but a serial number."""
    first = [{"t": commits[0]["t"], "a": "first", "files": [["A", path] for path in initial]}]
    repositories.add(repositories.init(folder), _numbered(first * bool(initial) + commits))
    repositories.check_out(folder)


def questions(history: History, share: float = 0) -> dict[str, Question]:
    """By hash, a question about one file of each late commit, or about this share of its files."""
    commits = history.commits
    usable = [
        number
        for number, commit in enumerate(commits)
        if number >= _WARM_UP and len(commit["files"]) <= MAX_SIZE and _existing(commit)
    ]
    several = [number for number in usable if len(commits[number]["files"]) > 1][-_ASKED:]
    asked = {number for number in usable if several and number >= several[0]}
    held = Counter(map(module_of, history.initial))
    found = {}
    for number, commit in enumerate(commits):
        if number in asked:
            found[commit["hash"]] = _question(number, commit, held, share)
        held.subtract(module_of(each[1]) for each in commit["files"] if each[0] in "DR")
        held.update(module_of(each[-1]) for each in commit["files"] if each[0] in "AR")
    return found


def _question(number: int, commit: Commit, held: Counter[str], share: float) -> Question:
    drawn = sorted(
        _existing(commit), key=lambda path: hashlib.sha256(f"0:{number}:{path}".encode()).digest()
    )
    paths = drawn[: max(1, int(len(commit["files"]) * share))]
    touched = {module_of(path) for each in commit["files"] for path in each[1:]}
    modules = {name for name in touched if held[name]} - {ROOT_MODULE, *map(module_of, paths)}
    return Question(paths, {MODULES: modules, FILES: set(drawn) - set(paths)})


def _existing(commit: Commit) -> list[str]:
    return [each[1] for each in commit["files"] if each[0] != "A"]


def _cloned(source: Path, folder: Path) -> History:
    harness.clone(source, folder)
    hashes = list(gitlog.first_parents(str(folder), "HEAD"))[::-1]
    commits = [
        {"hash": commit.hash, "files": [_entry(change) for change in commit.changes]}
        for commit in gitlog.read(str(folder), hashes)
        if commit.changes
    ]
    return History(f"{source.name} (checkout)", folder, [], commits)


def _entry(change: gitlog.Change) -> list[str]:
    return [change.status, *filter(None, (change.old_path, change.path))]


def _numbered(commits: list[Commit]) -> Iterator[str]:
    contents: dict[str, str] = {}
    for number, commit in enumerate(commits):
        gone = {each[1]: contents.pop(each[1]) for each in commit["files"] if each[0] in "DR"}
        written = {
            paths[-1]: gone[paths[0]] if status == "R" else f"{number}.{place}"
            for place, (status, *paths) in enumerate(commit["files"])
            if status != "D"
        }
        contents |= written
        files = dict.fromkeys(gone) | written
        yield repositories.commit("Change\n", files, commit["t"], commit["a"])
