"""What has happened to our rules: in git for the team, and in a local log until it is committed."""

import os
import sqlite3
import time
from collections.abc import Iterator
from typing import NamedTuple

from knowledge_graph.core.files import printable
from knowledge_graph.entries import markup
from knowledge_graph.entries.model import Entry
from knowledge_graph.runtime import git, jsonio, localfiles
from knowledge_graph.runtime.guard import hunks
from knowledge_graph.runtime.knowledge.rules import RULES_FOLDER
from knowledge_graph.runtime.project import Project
from knowledge_graph.runtime.session import handoffs

LOG_FILE = "decisions.jsonl"
KEPT_BYTES = 2_000_000  # Some 10,000 decisions. Git has those that were committed.
UNDONE = "undone"  # The entry's last decision was taken back.

_NODE_FILES = (":(glob,icase)**/CLAUDE.md", ":(glob,icase)**/AGENTS.md", RULES_FOLDER)
_NODE_COMMITS = f"""
SELECT DISTINCT hash FROM changes JOIN commits ON commits.id = commit_id WHERE file_id IN (
    SELECT id FROM history_files
    WHERE path LIKE '%CLAUDE.md' OR path LIKE '%AGENTS.md' OR path LIKE '{RULES_FOLDER}/%'
) ORDER BY commit_id
"""


class Step(NamedTuple):
    id: str
    action: str  # admitted, revised, confirmed, withdrawn or removed
    text: str
    by: str
    time: int
    commit: str = ""


def log(project: Project, action: str, entries: list[Entry], by: str) -> None:
    steps = (Step(entry.id, action, entry.text, by, int(time.time())) for entry in entries)
    branch = handoffs.current_branch(project)
    if lines := [jsonio.dumps({**step._asdict(), "branch": branch}) for step in steps]:
        path = os.path.join(project.make_data_folder(), LOG_FILE)
        localfiles.append_lines(path, lines)
        localfiles.keep_last(path, KEPT_BYTES)


def local(project: Project) -> list[Step]:
    return [step for step, _ in _logged(project)]


def committed(project: Project, db: sqlite3.Connection) -> list[Step]:
    """From the branch's commits to nodes, oldest first. Needs the history part of the index."""
    hashes = [row[0] for row in db.execute(_NODE_COMMITS)]
    if not hashes:
        return []
    options = ("--no-walk=unsorted", "--stdin", "--first-parent", "-m")
    return _from_git(project, options, "\n".join(hashes))


def ever_decided(project: Project, db: sqlite3.Connection) -> set[str]:
    """The ids that were once admitted on this branch. One in no node now was deleted by someone."""
    decided = {step.id for step in committed(project, db)}
    logged = [(step, branch) for step, branch in _logged(project) if step.id not in decided]
    if not logged:
        return decided
    # Uncommitted rules follow a checkout, so one made here may have been committed elsewhere.
    since = f"--since=@{logged[0][0].time - 1}"
    elsewhere = _from_git(project, ("--all", "^HEAD", "--reverse", since))
    left_at = {step.id: step.time for step in elsewhere}
    ours = _own_branches(project)
    for step, branch in logged:
        if branch in ours and step.time > left_at.get(step.id, 0):
            decided.add(step.id)
    return decided


def _logged(project: Project) -> list[tuple[Step, str]]:
    """Each with the branch that it was taken on, if that is known."""
    found: list[tuple[Step, str]] = []
    for line in localfiles.read(os.path.join(project.data, LOG_FILE)).splitlines():
        row = localfiles.parse_object(line)
        values = [row.get(name) for name in Step._fields]
        if list(map(type, values)) != [str] * 4 + [int, str]:
            continue
        if row["action"] != UNDONE:
            found.append((Step._make(values), str(row.get("branch", ""))))
        elif earlier := [at for at, (step, _) in enumerate(found) if step.id == row["id"]]:
            del found[earlier[-1]]
    return found


def _own_branches(project: Project) -> set[str]:
    """The current one, and those that it grew from, unless another worktree is at work on them."""
    listing = ("for-each-ref", "--merged=HEAD", "--format=%(refname:lstrip=2) %(worktreepath)")
    rows = [row.partition(" ") for row in git.ask(project.root, *listing, "refs/heads").split("\n")]
    idle = {name for name, _, worktree in rows if not worktree}
    return {"", handoffs.current_branch(project), *idle}


def _from_git(project: Project, options: tuple[str, ...], stdin: str = "") -> list[Step]:
    command = (*git.OFFLINE, "log", *options, "-U2", "--no-ext-diff", "--format=%x00%H %ct %aN")
    try:
        patches = git.run(project.root, *command, "--", *_NODE_FILES, stdin=stdin)
    except git.GitError:  # A partial clone lacks old contents.
        return []
    return [step for patch in printable(patches).split("\0")[1:] for step in _steps(patch)]


def _steps(patch: str) -> Iterator[Step]:
    header, *lines = patch.split("\n")
    commit, seconds, author = header.split(" ", 2)
    before, after = _rules(lines, "-"), _rules(lines, "+")
    for rule_id in sorted(before.keys() | after.keys()):
        old, new = before.get(rule_id, ""), after.get(rule_id, "")
        if old != new:
            action = "revised" if old and new else "admitted" if new else "removed"
            yield Step(rule_id, action, new or old, author, int(seconds), commit[:7])


def _rules(patch: list[str], side: str) -> dict[str, str]:
    """The text of each rule of ours on one side of a patch."""
    lines = filter(None, map(str.strip, hunks.side(patch, side)))
    found = {}
    bullets: list[str] = []
    for line in lines:
        if line[0] in "-*+":
            bullets.append(line[2:])
            continue
        if bullets and "id" in (fields := markup.comment_fields(line)):
            found[fields["id"]] = markup.split_citation(bullets[markup.commented(bullets)])[0]
        bullets = []
    return found
