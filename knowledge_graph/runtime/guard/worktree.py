"""Changes as git sees them: in the working tree, or staged."""

from __future__ import annotations

import os

from knowledge_graph.runtime import filekinds, git, localfiles
from knowledge_graph.runtime.guard import hunks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from knowledge_graph.runtime.guard.hunks import Hunk


def empty_tree(folder: str) -> str:
    """What to compare with where there is no earlier commit."""
    return git.run(folder, "hash-object", "-t", "tree", "--stdin").strip()


def diff(folder: str, *arguments: str, timeout: float = 60, may_fetch: bool = False) -> list[Hunk]:
    """The hunks of `git diff` with these arguments, renames followed."""
    command = hunks.git_arguments("diff", "-M", *arguments)
    text = git.run(folder, *command, timeout=timeout, may_fetch=may_fetch)
    return [hunk for file in hunks.from_diff(text.split("\n")[:-1]) for hunk in file]


def untracked(folder: str, paths: Sequence[str] = (), timeout: float = 60) -> list[str]:
    options = ("--others", "--exclude-standard", "-z", "--", *paths)
    return git.run(folder, "ls-files", *options, timeout=timeout).split("\0")[:-1]


def as_added(folder: str, paths: Sequence[str]) -> list[Hunk]:
    """Each text file as one hunk that adds all of it."""
    found = []
    for path in paths:
        full = os.path.join(folder, path)
        if filekinds.is_noise(path) or not os.path.isfile(full):
            continue
        text = localfiles.read_text(full) if os.path.getsize(full) <= hunks.MAX_FILE_BYTES else ""
        if text and "\0" not in text:
            found.append(hunks.Hunk(path, added=hunks.split_lines(text)))
    return found


def literal(paths: Sequence[str]) -> list[str]:
    """Paths for git, in which `*` and `[` are only characters."""
    return [f":(literal){path}" for path in paths]
