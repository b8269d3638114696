"""Keeping `git clean -fdx` away from the data folder.

Git cleans no folder that is a repository of its own, so the data folder holds an empty one. The
data can then stay in the project, where sandboxes let it be written and a move takes it along.
"""

from __future__ import annotations

import os

from knowledge_graph.runtime import localfiles

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

# Bare, so that editors and prompts do not take it for a checkout.
_CONFIG = "[core]\n\trepositoryformatversion = 0\n\tbare = true\n"
# With the data folder go the other files that an install keeps out of git.
_LOCAL_FILES = (
    ".knowledge-graph/\n**/.claude/settings.local.json\n**/.claude/rules/knowledge-index.md"
)


def put_up(data: str, git_folder: str, name: str) -> None:
    """Shield the folder `data` of the project `name`, unless `git_folder` is read-only."""
    repository = os.path.join(data, ".git")
    if os.path.islink(repository) or not os.path.isfile(os.path.join(git_folder, "HEAD")):
        return
    try:
        # First, since `git add -A` stops at an empty repository that is not ignored.
        _exclude(git_folder, name)
        if os.path.isfile(os.path.join(repository, "HEAD")):
            return
        for folder in ("objects", "refs"):
            os.makedirs(os.path.join(repository, folder), mode=0o700, exist_ok=True)
        localfiles.replace(os.path.join(repository, "config"), _CONFIG)
        localfiles.replace(os.path.join(repository, "HEAD"), "ref: refs/heads/none\n")
    except OSError:  # Hooks run outside the hosts' sandboxes, and the next one tries again.
        pass


def take_down(data: str, git_folder: str, name: str) -> None:
    import shutil

    if not os.path.islink(data):
        shutil.rmtree(os.path.join(data, ".git"), ignore_errors=True)
    path = _exclude_file(git_folder)
    before = after = localfiles.read(path)
    for form in _forms(name):
        after = after.replace(form, b"")
    if after != before:
        with open(path, "wb") as file:
            file.write(after)


def _exclude(git_folder: str, name: str) -> None:
    """Unlike `.gitignore`, this file holds on every branch."""
    path = _exclude_file(git_folder)
    text = localfiles.read(path)
    ended, unended = _forms(name)
    if ended.strip() not in text:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "ab") as file:
            file.write(unended if text and not text.endswith(b"\n") else ended)


def _forms(name: str) -> Iterator[bytes]:
    """Our lines for a file that ends with a line break, and for one that does not."""
    lines = os.fsencode(f"# knowledge-graph: local data of {name!r}\n{_LOCAL_FILES}")
    yield lines + b"\n"
    yield b"\n" + lines


def _exclude_file(git_folder: str) -> str:
    return os.path.realpath(os.path.join(git_folder, "info", "exclude"))
