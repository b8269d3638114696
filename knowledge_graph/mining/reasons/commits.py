"""One commit, with its message and its diff."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from knowledge_graph.core.files import printable
from knowledge_graph.mining import subjects
from knowledge_graph.runtime import filekinds, git
from knowledge_graph.runtime.guard import hunks, worktree
from knowledge_graph.runtime.guard.hunks import Hunk

# What blame calls the changes that are not committed.
UNCOMMITTED = "0" * 40
# A commit with more files is a sweep. Its whole diff is read only to look for a moved line.
MANY_FILES = 40

_SWEEP_LINES_PER_FILE = 20


@dataclass(frozen=True)
class Commit:
    folder: str  # the top of its repository
    hash: str
    parents: list[str]
    time: int = 0
    author: str = ""
    subject: str = ""
    body: str = ""
    paths: Sequence[str] = ()  # against the first parent

    @cached_property
    def changed(self) -> list[Hunk]:
        """Empty for a sweep."""
        return self.diff() if len(self.paths) <= MANY_FILES else []

    @cached_property
    def is_fix(self) -> bool:
        return subjects.is_fix(self.subject, self.body, self.paths, self.changed, probably=True)

    @property
    def size(self) -> int:
        """Changed lines, less tests and docs where there is anything else."""
        shipped = [hunk for hunk in self.changed if filekinds.is_shipped(hunk.path)]
        return hunks.size(shipped or self.changed) or len(self.paths) * _SWEEP_LINES_PER_FILE

    def diff(self, *paths: str, parent: str = "") -> list[Hunk]:
        """Empty if the clone lacks the contents. A renamed file is one deleted and one added."""
        parent = parent or next(iter(self.parents), "") or worktree.empty_tree(self.folder)
        ends = (parent,) if self.hash == UNCOMMITTED else (parent, self.hash)
        named = [f":(literal){path}" for path in paths]
        command = hunks.git_arguments("diff", "--no-renames", *ends, "--", *named)
        patch = git.ask(self.folder, *command)
        return [hunk for file in hunks.from_diff(patch.split("\n")) for hunk in file]


def read(folder: str, name: str) -> Commit:
    """Raises GitError if the clone lacks the commit."""
    if name == UNCOMMITTED:
        return Commit(folder, name, git.head(folder).split())
    log = ("log", "-1", "-z", "--no-notes", "--format=%H%n%P%n%ct%n%aN%n%s%n%b")
    files = ("--name-only", "--no-renames", "-m", "--first-parent")
    # A clone without trees still has the message.
    shown = git.ask(folder, *log, *files, name, "--") or git.run(folder, *log, name, "--")
    header, *paths = shown.split("\0")
    full, parents, time, author, subject, body = printable(header).split("\n", 5)
    paths = [path.removeprefix("\n") for path in paths if path.strip()]
    return Commit(folder, full, parents.split(), int(time or 0), author, subject, body, paths)


def latest(folder: str, path: str, count: int) -> list[Commit]:
    """The last commits to change a file, which a clone without old contents still knows."""
    options = ("--no-merges", f"-{count}", "HEAD", "--", f":(literal){path}")
    names = git.ask(folder, "rev-list", *options).split()
    return [read(folder, name) for name in names]


def resolve(folder: str, name: str) -> str:
    """The full hash of the commit that `name` spells in any of git's ways, or nothing."""
    command = ("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")
    found = git.ask(folder, *command)
    return found if found.isalnum() else ""
