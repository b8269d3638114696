"""Reading commits and the files they changed from git."""

import io
import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from knowledge_graph.core import memo, tree_changes
from knowledge_graph.core.files import printable
from knowledge_graph.runtime import git
from knowledge_graph.runtime.project import Project

_HEADER = "%x00%x01%H%n%P%n%aE%n%ct%n%s%n%b"
_CHANGES = (
    "-z",
    "--name-status",
    "--relative",
    "-m",
    "--first-parent",
    "--ignore-submodules=all",
    f"--format={_HEADER}",
)
# Comparing contents is quadratic in the files that a commit adds and deletes.
_SIMILAR_RENAMES = ("-M", "-l300")
_EXACT_RENAMES = ("-M100%",)
_SUBJECT_LENGTH = 200
_FILES_AT_ONCE = 200
_AS_ARGUMENTS = 100


class Change(NamedTuple):
    status: str  # A, M, D or R
    path: str
    old_path: str | None = None


class Commit(NamedTuple):
    hash: str
    subject: str
    author: str
    time: int
    changes: list[Change]


def first_parents(folder: str, head: str) -> Iterator[str]:
    """The hashes on the branch's own line, newest first."""
    return git.stream(folder, "rev-list", "--first-parent", head, "--")


def shallow_boundary(folder: str) -> list[str]:
    """The commits at which a shallow clone is cut off."""
    path = os.path.join(folder, git.ask(folder, "rev-parse", "--git-path", "shallow"))
    with suppress(OSError), open(path, encoding="utf-8") as file:
        return sorted(file.read().split())
    return []


head = tree_changes.head


@memo.once
def boundary(project: Project) -> list[str]:
    return shallow_boundary(project.root)


def identity(folder: str) -> str:
    """The user's address, spelled as `read` spells authors."""
    address = git.ask(folder, "config", "user.email")
    mapped = address and git.ask(folder, "check-mailmap", f"<{address}>")
    return printable(mapped.rpartition("<")[2].removesuffix(">") or address).lower()


def read(folder: str, hashes: list[str]) -> list[Commit]:
    """These commits, each compared with its first parent, with the changes below `folder`.

    A merge stands for its whole branch, and is credited to the author of the branch's tip.
    """
    records = list(_records(_log_changes(folder, hashes)))
    tips = {header[0]: tip for header, _ in records for tip in header[1].split()[1:2]}
    authors = _authors(folder, list(tips.values()))
    return [
        Commit(
            hash=name,
            subject=_title(subject, body),
            author=authors.get(tips.get(name, ""), author).lower(),
            time=int(time or 0),
            changes=_with_moves(changes),
        )
        for (name, _, author, time, subject, body), changes in records
    ]


def contents(folder: str, commit: str, paths: list[str], size: int) -> Iterator[tuple[str, bytes]]:
    """The first `size` bytes of those `paths` that the commit had and the clone holds."""
    paths = [path for path in paths if path.isprintable()]
    for start in range(0, len(paths), _FILES_AT_ONCE):
        batch = paths[start : start + _FILES_AT_ONCE]
        names = "".join(f"{commit}:./{path}\n" for path in batch)
        try:
            output = git.run(folder, *git.OFFLINE, "cat-file", "--batch=%(objectsize)", stdin=names)
        except git.GitError:
            return
        answers = io.BytesIO(output.encode("utf-8", "surrogateescape"))
        for path in batch:
            if (length := answers.readline().strip()).isdigit():
                yield path, answers.read(int(length) + 1)[:-1][:size]


def log(folder: str, hashes: list[str], *options: str) -> str:
    """What `git log` says of just these commits, in this order."""
    command = (*git.OFFLINE, "log", "--no-walk=unsorted", "--no-notes", *options)
    if 0 < len(hashes) <= _AS_ARGUMENTS:  # With no input to feed, git is quicker to start.
        return printable(git.run(folder, *command, *hashes, "--", timeout=600))
    return printable(git.run(folder, *command, "--stdin", stdin="\n".join(hashes), timeout=600))


def _log_changes(folder: str, hashes: list[str]) -> str:
    """As much as the clone holds: a partial one may lack contents, or even trees."""
    with suppress(git.GitError):
        return log(folder, hashes, *_CHANGES, *_SIMILAR_RENAMES)
    try:
        return log(folder, hashes, *_CHANGES, *_EXACT_RENAMES)
    except git.GitError:
        if git.ask(folder, "config", "--get-regexp", r"^remote\..*\.promisor$"):
            return ""
        raise


def _records(output: str) -> Iterator[tuple[list[str], list[Change]]]:
    fields = iter(output.split("\0"))
    header: list[str] = []
    changes: list[Change] = []
    for field in fields:
        status = field.lstrip("\n")[:1]
        if status == "\x01":
            if header:
                yield header, changes
            header, changes = field.lstrip("\n\x01").split("\n", 5), []
        elif status == "R":
            old_path = next(fields)
            changes.append(Change("R", next(fields), old_path))
        elif status:
            changes.append(Change(status if status in "AD" else "M", next(fields)))
    if header:
        yield header, changes


def _authors(folder: str, hashes: list[str]) -> dict[str, str]:
    lines = log(folder, hashes, "--format=%H %aE").split("\n") if hashes else []
    return {name: author for name, _, author in (line.partition(" ") for line in lines) if name}


def _title(subject: str, body: str) -> str:
    """GitHub puts the title of a merged pull request in the body."""
    if subject.startswith("Merge pull request ") and body.strip():
        subject = body.strip().splitlines()[0]
    return subject[:_SUBJECT_LENGTH]


def _with_moves(changes: list[Change]) -> list[Change]:
    """One file deleted and one of the same name added is a move that git did not recognise."""
    by_name: dict[str, list[Change]] = defaultdict(list)
    for change in changes:
        if change.status in "AD":
            by_name[change.path.rpartition("/")[2]].append(change)
    pairs = [sorted(same) for same in by_name.values() if len(same) == 2]
    moves = {added: gone for added, gone in pairs if added.status != gone.status}
    moved = set(moves.values())
    return [
        Change("R", change.path, moves[change].path) if change in moves else change
        for change in changes
        if change not in moved
    ]
