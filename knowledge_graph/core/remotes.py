"""Reading from and writing to a git remote through a bare repository, with no checkout.

Nothing that a remote holds is run or followed: no filter, hook, link or submodule.
"""

import hashlib
import os
import re
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from knowledge_graph.core import config
from knowledge_graph.core.errors import UserError
from knowledge_graph.runtime import git
from knowledge_graph.runtime.text import masking

# As git has it: a colon before the first slash, unless that follows a drive letter.
_URL = re.compile(r"[^/\\]{2,}:")
_PASSWORD = re.compile(r"://[^/@]*:[^/@]*@")
_NOISE = ("Warning: Permanently added", "warning:", "hint:", "To ", "From ")
_OVERTAKEN = re.compile(r"fetch first|non-fast-forward|cannot lock ref|failed to update ref")
_DENIED = re.compile(r"terminal prompts disabled|Authentication failed|Permission denied \(")
_DRAFT = "refs/kg/draft"


class Unreachable(UserError):
    """The remote did not answer, or is not there: this machine may be offline."""


class Overtaken(UserError):
    """Someone else pushed since we fetched."""


class Blob(NamedTuple):
    mode: str
    id: str
    size: int

    @property
    def is_file(self) -> bool:
        return self.mode.startswith("100")


def is_url(address: str) -> bool:
    return bool(_URL.match(address))


def address_of(typed: str) -> str:
    """A URL as it is, and a path made absolute. Either will be stored, so neither has a secret."""
    typed = typed.strip()
    if not typed or typed.startswith("-") or not typed.isprintable():
        raise UserError(f"{typed!r} is neither a git URL nor a path.")
    if _PASSWORD.search(typed) or masking.find_secret(typed):
        raise UserError(
            "The URL holds a password or token, which would be stored as plain text. Nothing was "
            "changed: leave it out, and use an SSH key or git's credential helper."
        )
    return typed if is_url(typed) else os.path.abspath(os.path.expanduser(typed))


def blob_id(data: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()


@dataclass(frozen=True)
class Remote:
    address: str
    cache: str

    def fetch_branch(self, branch: str) -> str:
        """Its newest commit, with its history; empty if the remote has no such branch."""
        # A pattern may match nothing, whereas a missing name fails just as being offline does.
        self._reach("fetch", ("--prune", "--no-tags"), f"+refs/heads/{branch}*:refs/got/{branch}*")
        return git.ask(self.cache, "rev-parse", "--verify", "--quiet", f"refs/got/{branch}")

    def fetch_one(self, ref: str) -> str:
        """The commit of a branch, tag or full hash, without its history."""
        self._reach("fetch", ("--depth=1", "--no-tags"), ref)
        return git.run(self.cache, "rev-parse", "FETCH_HEAD^{commit}").strip()

    def default_branch(self) -> str:
        """Empty for a remote that has no commit yet."""
        said = self._reach("ls-remote", ("--symref",), "HEAD")
        found = re.match(r"ref: refs/heads/(\S+)", said)
        return found[1] if found else ""

    def push(self, commit: str, branch: str) -> None:
        self._reach("push", ("--no-signed",), f"{commit}:refs/heads/{branch}")

    def descends(self, commit: str, ancestor: str) -> bool:
        return bool(commit) and git.ask(self.cache, "merge-base", commit, ancestor) == ancestor

    def listing(self, commit: str) -> dict[str, Blob]:
        records = git.run(self.cache, "ls-tree", "-rlz", commit).split("\0")[:-1] if commit else []
        found = {}
        for record in records:
            described, _, path = record.partition("\t")
            mode, _, name, size = described.split()
            found[path] = Blob(mode, name, int(size) if size.isdigit() else 0)
        return found

    def read(self, ids: Iterable[str]) -> dict[str, bytes]:
        wanted = list(dict.fromkeys(ids))
        asked = "".join(f"{each}\n" for each in wanted)
        said = git.run(self.cache, "cat-file", "--batch=%(objectsize)", stdin=asked)
        data, at, found = said.encode("utf-8", "surrogateescape"), 0, {}
        for each in wanted:
            start = data.index(b"\n", at) + 1
            end = start + int(data[at:start])
            found[each], at = data[start:end], end + 1
        return found

    def commit(self, parent: str, changed: Mapping[str, bytes | None], message: str) -> str:
        """A commit on `parent` that has these files, less those that are None."""
        who = git.ask(self.cache, "var", "GIT_COMMITTER_IDENT")
        who = who or f"knowledge-graph <kg@localhost> {int(time.time())} +0000"
        script = [f"reset {_DRAFT}\ncommit {_DRAFT}\ncommitter {who}\n", _data(message.encode())]
        script += [f"from {parent}\n"] if parent else []
        for path, data in changed.items():
            name = _quoted(path)
            script += [f"D {name}\n"] if data is None else [f"M 644 inline {name}\n", _data(data)]
        git.run(self.cache, "fast-import", "--quiet", "--force", stdin="".join(script))
        return git.run(self.cache, "rev-parse", _DRAFT).strip()

    def _reach(self, verb: str, options: tuple[str, ...], *refs: str) -> str:
        seconds = config.of_user()["remote_time_limit"]
        try:
            return git.reach(self.cache, verb, *options, "--", self.address, *refs, timeout=seconds)
        except git.GitError as error:
            raise _failure(self.address, masking.mask(str(error))) from error


def opened(address: str, cache: str) -> Remote:
    """`cache` is a folder that no other process is using. It may be new, or left by a kill."""
    os.makedirs(cache, exist_ok=True)
    for lock in (*Path(cache).glob("*.lock"), *Path(cache).glob("refs/**/*.lock")):
        lock.unlink(missing_ok=True)
    git.run(cache, "init", "--quiet", "--bare", "--template=", "--object-format=sha1")
    return Remote(address, cache)


def _failure(address: str, said: str) -> UserError:
    first = next((line for line in said.splitlines() if not line.startswith(_NOISE)), said)
    reason = " ".join(re.sub(r"^(?:fatal|error|remote|ssh): ", "", first).split()).rstrip(".")
    if _OVERTAKEN.search(said):
        return Overtaken(f"Someone else is pushing to {address} just now.")
    if _DENIED.search(said):
        return UserError(
            f"{address} wants a login, and kg never asks for one: "
            "add your key to an SSH agent, or set up git's credential helper."
        )
    if "Host key verification failed" in said:
        return UserError(f"ssh does not know the host of {address}: connect to it once yourself.")
    if missing := re.search(r"(?:find remote ref|not our ref) (\S+)", said):
        return UserError(f"{address} has no branch, tag or commit {missing[1]}.")
    if "rejected" in said or "remote ref" in said:
        return UserError(f"{address} refused ({reason}).")
    if not is_url(address) and "not appear to be a git repository" in said:
        return Unreachable(f"There is no git repository at {address}. Is its disk offline?")
    return Unreachable(f"Could not reach {address} ({reason}). Are you offline?")


def _data(data: bytes) -> str:
    return f"data {len(data)}\n{data.decode('utf-8', 'surrogateescape')}\n"


def _quoted(path: str) -> str:
    return '"' + path.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'
