"""The pull request of a commit, where only the merge that brought it in names it."""

import re
from collections.abc import Sequence

from knowledge_graph.mining.reasons.commits import Commit
from knowledge_graph.runtime import git

_MERGED_WITHIN = 365 * 86_400
_MAX_MERGES = 300
_REQUEST = re.compile(r"^Merge pull request (#\d+)|^See merge request \S*(!\d+)", re.MULTILINE)


def of(commits: Sequence[Commit]) -> dict[str, list[str]]:
    """By hash: `["#12"]`, or nothing."""
    if not commits:
        return {}
    since = f"--max-age={min(commit.time for commit in commits)}"
    options = ("-z", "--merges", "--reverse", "--no-notes", since, "--format=%H %ct %B")
    log = git.ask(commits[0].folder, "log", *options)
    merges = []
    for record in filter(None, log.split("\0")):
        name, time, message = record.split(" ", 2)
        if named := _REQUEST.search(message):
            merges.append((int(time), name, named[1] or named[2]))
    return {commit.hash: _request(commit, merges) for commit in commits}


def _request(commit: Commit, merges: list[tuple[int, str, str]]) -> list[str]:
    """That of the first merge which has the commit on its branch's side alone."""
    soon = {name: each for time, name, each in merges if 0 <= time - commit.time <= _MERGED_WITHIN}
    if not soon:
        return []
    options = ("--ancestry-path", "--parents", "--topo-order", "--reverse")
    ends = (*list(soon)[:_MAX_MERGES], f"^{commit.hash}", "--")
    graph = git.ask(commit.folder, "rev-list", *options, *ends)
    descendants = {commit.hash}
    for name, first_parent, *_ in map(str.split, graph.splitlines()):
        if name in soon and first_parent not in descendants:
            return [soon[name]]
        descendants.add(name)
    return []
