"""What `kg sync` remembers on this machine: the user's choices, and how the last attempt ended."""

import os
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from typing import TypedDict
from urllib.request import url2pathname

from filelock import Timeout

from knowledge_graph.core import config, files, limits, locks, remotes
from knowledge_graph.core.errors import UserError
from knowledge_graph.runtime import formats, git, localfiles, userdata
from knowledge_graph.runtime.project import Project
from knowledge_graph.runtime.upkeep import autosync
from knowledge_graph.sharing import merging, mirrors

VERSION = 1
NO_REMOTE = (
    "There is no remote yet. Make an empty, private git repository, then run: kg sync --remote URL"
)


@dataclass(frozen=True)
class Choices:
    remote: str = ""
    auto: bool = False
    # For each project whose handoffs travel: its key in the remote, and its data folder's name.
    handoffs: Mapping[str, str] = field(default_factory=dict)


class Attempt(TypedDict):
    time: int
    problem: str | None


class SyncStatus(TypedDict):
    remote: str
    auto: bool
    handoffs: bool
    last: Attempt | None
    conflicts: list[merging.Conflict]


def choose(project: Project, remote: str | None, auto: bool | None, handoffs: bool | None) -> None:
    """Remember what is given, for this user and not in the project."""
    old = new = choices()
    if remote is not None:
        new = replace(new, remote=remotes.address_of(remote))
    if auto is not None:
        new = replace(new, auto=auto)
    if handoffs is not None:
        name = _folder_name(project)
        others = {key: each for key, each in new.handoffs.items() if each != name}
        new = replace(new, handoffs=others | ({mirrors.key_of(project): name} if handoffs else {}))
    if new != old:
        if not new.remote:
            raise UserError(NO_REMOTE)
        userdata.make_folder(autosync.FOLDER)
        store(autosync.choices_path(), asdict(new))


def refuse_shared(project: Project, typed: str) -> None:
    """Whoever can read the project's code could read what is pushed to it, or to its remotes."""
    wanted, what = _repository(remotes.address_of(typed), project.root), ""
    if project.git_root and wanted == _repository(project.git_root, project.root):
        what = "own repository"
    listed = git.ask(project.root, "config", "--get-regexp", r"^remote\..*\.(push)?url$")
    for key, _, url in (line.partition(" ") for line in listed.splitlines()):
        name = key.removeprefix("remote.").rpartition(".")[0]
        is_named = typed == name and not os.path.exists(typed)
        if is_named or wanted == _repository(url, project.git_root or project.root):
            what = f"remote {name}"
    if what:
        raise UserError(
            f"That is this project's {what}, where all who read the code could read your "
            "personal notes. Nothing was sent. The project's own rules and notes travel with "
            "your commits. Give a private repository's URL, or this one's with --force."
        )


def status(project: Project) -> SyncStatus:
    """What was chosen, how the last attempt ended, and the conflicts. Needs no network."""
    chosen, last = choices(), localfiles.read_json(autosync.attempt_path())
    return {
        "remote": chosen.remote,
        "auto": chosen.auto,
        "handoffs": _folder_name(project) in chosen.handoffs.values(),
        "last": {"time": last["time"], "problem": last.get("problem")} if "time" in last else None,
        "conflicts": merging.conflicts(project),
    }


@contextmanager
def attempt() -> Iterator[None]:
    """One sync at a time, whose end is recorded: in the background nobody sees it."""
    userdata.make_folder(autosync.FOLDER)
    try:
        with locks.at(autosync.path("lock"), config.of_user()["remote_time_limit"]):
            _record("It has not finished.")
            try:
                yield
            except UserError as error:
                _record(str(error))
                raise type(error)(f"{error} Your notes are kept as they were.") from error
            _record("")
    except Timeout as error:
        raise UserError("Another `kg sync` is still running. Try again when it ends.") from error


def _record(problem: str) -> None:
    store(autosync.attempt_path(), {"time": int(time.time()), "problem": problem})


def choices() -> Choices:
    path = autosync.choices_path()
    if not os.path.exists(path):
        return Choices()
    stored = limits.parse_json(files.read_text(path).readable, path)
    formats.refuse_newer(stored if isinstance(stored, dict) else {}, VERSION, path)
    wanted = {"remote": str, "auto": bool, "handoffs": dict, "version": int}
    is_whole = type(stored) is dict and all(type(stored.get(k)) is t for k, t in wanted.items())
    if not is_whole or stored["version"] != VERSION:
        raise UserError(f"{path} is not in format {VERSION}. Delete it, and give --remote again.")
    return Choices(stored["remote"], stored["auto"], stored["handoffs"])


def _repository(address: str, start: str) -> str:
    """The same for a repository's SSH and HTTPS addresses, or for all the paths that lead to it."""
    if address.startswith("file://"):
        address = url2pathname(address.removeprefix("file://"))
    if remotes.is_url(address):
        place = re.sub(r"^(?:\w+://)?(?:[^/@]*@)?", "", address.strip().lower())
        return place.replace(":", "/", 1).rstrip("/").removesuffix(".git")
    path = os.path.realpath(os.path.join(start, os.path.expanduser(address)))
    # As git does, which also finds the repository that a worktree belongs to.
    for folder in (path, f"{path}.git"):
        if any(os.path.exists(os.path.join(folder, name)) for name in (".git", "HEAD")):
            common = git.ask(folder, "rev-parse", "--git-common-dir")
            return os.path.realpath(os.path.join(folder, common))
    return path


def _folder_name(project: Project) -> str:
    return os.path.basename(userdata.project_folder(project))


def store(path: str, value: Mapping[str, object]) -> None:
    files.write_whole(path, encoded(value))


def encoded(value: Mapping[str, object]) -> bytes:
    return files.versioned_json(VERSION, value)
