"""The folders of this machine that `kg sync` keeps equal to folders of the remote."""

import os
import sys
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from knowledge_graph.catalog.shelf import ENDINGS
from knowledge_graph.core import files, limits, remotes, secret_scanner
from knowledge_graph.core.errors import UserError
from knowledge_graph.notes.model import MAX_BYTES
from knowledge_graph.runtime import git, localfiles, userdata
from knowledge_graph.runtime.knowledge import notes
from knowledge_graph.runtime.project import Project
from knowledge_graph.runtime.session import handoffs

NOTES = "notes"
HANDOFFS = "handoffs"


@dataclass(frozen=True)
class Local:
    data: bytes
    id: str
    stamp: str


@dataclass(frozen=True)
class Mirrors:
    folders: Mapping[str, str]  # by their names in the remote

    def path(self, name: str) -> str:
        """Where the remote's file `name` belongs here; empty if it is none of ours."""
        for prefix, folder in self.folders.items():
            inside = name.removeprefix(f"{prefix}/")
            if inside != name and _is_wanted(prefix, inside):
                return f"{folder}/{inside}"
        return ""

    def read(self) -> tuple[dict[str, Local], list[str]]:
        """The files here by their names in the remote, and why any were left out."""
        names = [
            f"{prefix}/{name}"
            for prefix, folder in self.folders.items()
            if os.path.isdir(folder)
            for name in limits.listed(Path(folder), partial(_is_wanted, prefix))
        ]
        found, notices = {}, []
        for name in names:
            path, stamp = self.path(name), localfiles.stamp(self.path(name))
            if reason := self.obstacle(name, os.lstat(path).st_size):
                notices.append(f"{name} is not synced: {reason}")
            else:
                data = Path(path).read_bytes()
                found[name] = Local(data, remotes.blob_id(data), stamp)
        return found, notices

    def obstacle(self, name: str, size: int) -> str:
        """Why this file cannot be kept here, if so."""
        try:
            limits.inner_path(name)
        except UserError as error:
            return str(error)
        if size > MAX_BYTES:
            return f"it is larger than the limit of {MAX_BYTES / 1e6:g} MB."
        path = file = self.path(name)
        while path not in self.folders.values():
            fits = os.path.isfile(path) if path == file else os.path.isdir(path)
            if os.path.islink(path) or (os.path.lexists(path) and not fits):
                return f"{path} is a link, or is in the way."
            path = path.rpartition("/")[0]
        return ""

    def is_present(self, name: str) -> bool:
        """A folder that has vanished whole was lost, not emptied."""
        return any(name.startswith(f"{p}/") and os.path.isdir(f) for p, f in self.folders.items())


def chosen(projects: Mapping[str, str]) -> Mirrors:
    """The personal notes, and the handoffs of `projects`: their data folders, by `key_of`."""
    folder = notes.personal_folder()
    if os.path.lexists(folder) and not os.path.isdir(folder):
        raise UserError(f"{folder} is not a folder, or is a link to nothing.")
    others = {
        f"{HANDOFFS}/{key}": f"{userdata.folder()}/{userdata.PROJECTS}/{name}/{handoffs.FOLDER}"
        for key, name in projects.items()
    }
    return Mirrors({NOTES: folder, **others})


def key_of(project: Project) -> str:
    """The same in every clone: the first commit, and the project's place in its repository."""
    first = git.ask(project.root, "rev-list", "--max-parents=0", "--first-parent", "HEAD")
    if not first or git.is_shallow(project.root):
        raise UserError(
            "Another machine knows this project by its first commit, and this folder has none. "
            "Nothing was changed: commit, or in a shallow clone run `git fetch --unshallow`."
        )
    place = git.ask(project.root, "rev-parse", "--show-prefix")
    return remotes.blob_id(os.fsencode(f"{first} {place}"))[:16]


def twins(names: Iterable[str]) -> set[str]:
    """The names that this system would take for one another."""
    if sys.platform not in ("darwin", "win32"):
        return set()
    folded = {name: unicodedata.normalize("NFC", name).casefold() for name in names}
    counts = Counter(folded.values())
    return {name for name, key in folded.items() if counts[key] > 1}


def secret_in(name: str, data: bytes) -> str | None:
    text = files.decode(data, name).readable
    if name.startswith(HANDOFFS):
        # JSON's escapes would hide some secrets, and make others of what is masked already.
        values = localfiles.parse_object(data).values()
        items = (each for v in values for each in (v if isinstance(v, list) else [v]))
        leaves = (e for item in items for e in (item.values() if type(item) is dict else [item]))
        text = "\n".join(map(str, leaves)) or text
    return secret_scanner.find_secret(f"{name}\n{text}")


def _is_wanted(prefix: str, inside: str) -> bool:
    endings = ENDINGS if prefix == NOTES else ".json"
    return inside.lower().endswith(endings) and not limits.is_passed_over(inside)
