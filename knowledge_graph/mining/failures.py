"""Failed commands from the event log, grouped by what went wrong."""

from __future__ import annotations

import hashlib
import os
import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cache

from knowledge_graph.core import tree
from knowledge_graph.eventlog import folded
from knowledge_graph.runtime import events, filekinds
from knowledge_graph.runtime.commands import diagnostics
from knowledge_graph.runtime.project import ROOT_MODULE, Project, module_of
from knowledge_graph.runtime.text import masking

_HEADLINE_TOKENS = 40
# These fail for a wrong path or a stale quote, which says nothing about the project.
_FILE_TOOLS = ("Read", "Edit", "MultiEdit", "Write", "NotebookEdit", "Glob", "Grep")

_EMPTY = re.compile(r"^\W*(?:exit (?:code|status) \d+|\d+ (?:failed|passed).*|Traceback.*)$", re.I)
_RED_TEST = re.compile(r"\bAssertionError\b|\bassert\b|^\W*FAIL", re.IGNORECASE)


@dataclass(frozen=True)
class Failure:
    signature: str
    headline: str  # the line that says what went wrong, as last seen
    command: str
    modules: tuple[str, ...]
    times: tuple[tuple[int, str], ...]  # when, and in which session
    paths: frozenset[str] = frozenset()  # the files that it named

    @property
    def recurs(self) -> bool:
        return len(self.times) >= 3 or len({session for _, session in self.times}) >= 2

    @property
    def is_red_test(self) -> bool:
        """Tests are meant to fail while work is under way."""
        return bool(_RED_TEST.search(self.headline))


def logged(project: Project) -> list[Failure]:
    """The most frequent first."""
    groups = defaultdict(list)
    signed = cache(signature)
    for event in folded.latest(project, events.FAILED):
        is_command = event.get("tool") not in _FILE_TOOLS
        if is_command and (key := signed(str(event.get("err", "")))):
            groups[key].append(event)
    found = [_failure(project, key, group) for key, group in groups.items()]
    return sorted(found, key=lambda failure: -len(failure.times))


def signature(error: str) -> str:
    """The same for one error in any file and on any line. Empty if the text names no error."""
    line = diagnostics.steady(_headline(error)).encode("utf-8", "replace")
    return hashlib.sha256(line).hexdigest()[:10] if line else ""


def _headline(error: str) -> str:
    # The log keeps one of the spaces after pytest's `E`, by which its errors are known.
    split = (re.sub(r"^E +", "E   ", line) for line in re.split(r" \| |\n", error))
    lines = [line for line in split if not _EMPTY.match(line)]
    named = (problem.text for problem in diagnostics.problems("\n".join(lines), guess=False))
    return next(named, lines[-1] if lines else "").strip()


def _failure(project: Project, key: str, group: list[events.Event]) -> Failure:
    paths = {path for event in group if (path := event["p"] and project.relative(event["p"]))}
    # A test is where a failure shows, and the code that it names is where it is made.
    blamed = [path for path in paths if not filekinds.is_test(path)] or paths
    modules = {module for path in blamed if os.path.isdir(project.path(module := module_of(path)))}
    return Failure(
        key,
        _quotable(project, _headline(str(group[-1]["err"]))),
        _quotable(project, str(group[-1].get("cmd", ""))),
        tuple(sorted(modules)) or (ROOT_MODULE,),
        tuple(sorted({(int(event["t"]), str(event.get("s", ""))) for event in group})),
        frozenset(paths),
    )


def _quotable(project: Project, text: str) -> str:
    """Another tool may have written the log, so it is masked again."""
    return masking.shorten(tree.portable(project, text), _HEADLINE_TOKENS)
