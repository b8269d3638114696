"""Where a pack's files are read from: a folder, or one commit of a git repository."""

import os
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

from knowledge_graph.core import limits, remotes
from knowledge_graph.core.errors import UserError
from knowledge_graph.notes.model import MAX_BYTES
from knowledge_graph.runtime import git

_HOST_FOLDERS = (".claude", ".agents", ".codex")


class Source(Protocol):
    def names(self, wanted: Callable[[str], bool]) -> list[str]:
        """The wanted files, less hidden ones."""

    def read(self, names: Iterable[str]) -> dict[str, bytes]:
        """Raises UserError for one that is missing, a link, or too large."""

    def holds(self, name: str) -> bool:
        """Whether there is such a file or folder."""

    def is_executable(self, name: str) -> bool: ...

    def commit_of(self, folder: str) -> str:
        """The commit that has this folder just as it is read; empty if there is none."""


class Folder:
    def __init__(self, root: str) -> None:
        self.root = os.path.realpath(root)

    def names(self, wanted: Callable[[str], bool]) -> list[str]:
        return limits.listed(Path(self.root), wanted, _HOST_FOLDERS)

    def read(self, names: Iterable[str]) -> dict[str, bytes]:
        paths = {name: self.path(name) for name in names}
        check_sizes({n: os.path.getsize(p) if os.path.isfile(p) else -1 for n, p in paths.items()})
        return {name: Path(path).read_bytes() for name, path in paths.items()}

    def path(self, name: str) -> str:
        path = os.path.normpath(os.path.join(self.root, limits.inner_path(name)))
        if os.path.normcase(os.path.realpath(path)) != os.path.normcase(path):
            raise UserError(f"{name} is a link or lies behind one, which a pack's files may not.")
        return path

    def holds(self, name: str) -> bool:
        return os.path.lexists(self.path(name))

    def is_executable(self, name: str) -> bool:
        return bool(os.stat(self.path(name)).st_mode & 0o100)

    def commit_of(self, folder: str) -> str:
        place = f"./{folder}"
        is_tracked = git.ask(self.root, "ls-files", "--", place)
        is_changed = git.ask(self.root, "status", "--porcelain", "-unormal", "--", place)
        return git.head(self.root) if is_tracked and not is_changed else ""


class Commit:
    def __init__(self, remote: remotes.Remote, commit: str) -> None:
        self.remote, self.commit = remote, commit
        self._blobs = remote.listing(commit)

    def names(self, wanted: Callable[[str], bool]) -> list[str]:
        return [n for n in self._blobs if wanted(n) and not limits.is_passed_over(n, _HOST_FOLDERS)]

    def read(self, names: Iterable[str]) -> dict[str, bytes]:
        blobs = {name: self._blobs.get(limits.inner_path(name)) for name in names}
        check_sizes({name: b.size if b and b.is_file else -1 for name, b in blobs.items()})
        data = self.remote.read(self._blobs[name].id for name in blobs)
        return {name: data[self._blobs[name].id] for name in blobs}

    def holds(self, name: str) -> bool:
        return any(f"{each}/".startswith(f"{name}/") for each in self._blobs)

    def is_executable(self, name: str) -> bool:
        return self._blobs[name].mode == "100755"

    def commit_of(self, folder: str) -> str:
        return self.commit


def is_remote(address: str) -> bool:
    """A URL, or a bare repository. Any other path is a folder of files."""
    is_bare = all(os.path.exists(os.path.join(address, name)) for name in ("HEAD", "objects"))
    return remotes.is_url(address) or is_bare


@contextmanager
def remote_at(address: str) -> Iterator[remotes.Remote]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as cache:
        yield remotes.opened(address, cache)


def main_branch(remote: remotes.Remote) -> str:
    """A new repository's HEAD names no commit, and may never name the branch that we make."""
    return remote.default_branch() or "main"


@contextmanager
def opened(address: str, ref: str) -> Iterator[Source]:
    if ref.startswith(("-", "+")) or ":" in ref:
        raise UserError(f"{ref!r} is not a branch, a tag or a commit.")
    if ref or is_remote(address):
        with remote_at(address) as remote:
            yield Commit(remote, remote.fetch_one(ref or main_branch(remote)))
    elif os.path.isdir(address):
        yield Folder(address)
    else:
        raise UserError(f"{address} is neither a folder nor a git URL.")


def check_sizes(sizes: dict[str, int]) -> None:
    for name, size in sizes.items():
        if size < 0:
            raise UserError(f"{name} is missing, or is not a plain file.")
        if size > MAX_BYTES:
            raise UserError(f"{name} is larger than the limit of {MAX_BYTES / 1e6:g} MB.")
    limits.check_total("The pack", len(sizes), sum(sizes.values()))
