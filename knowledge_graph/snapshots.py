"""Copies of what git does not hold, to go back to: a zip file each, in the user's data folder.

A member's name is its area, and its path there. The area `project` holds only the files that an
import or a deletion was about to change.
"""

import json
import os
import re
import time
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from fnmatch import fnmatch
from pathlib import Path
from typing import Any, TypedDict, cast

from knowledge_graph.core import journal, locks
from knowledge_graph.core.errors import UserError
from knowledge_graph.core.files import printable
from knowledge_graph.eventlog import rotation
from knowledge_graph.runtime import formats, userdata
from knowledge_graph.runtime.knowledge import notes
from knowledge_graph.runtime.project import Project, below
from knowledge_graph.runtime.session import handoffs

VERSION = 1
KEPT = 10  # of those taken automatically, and as many again of those asked for
MANIFEST = "snapshot.json"
LATEST = "latest"

_FOLDER = "snapshots"
_ID = re.compile(r"\d{8}-\d{6}(?:-\d+)?")
# Caches, and switches that must stay as the user last set them. All else in the data folder counts.
_NOT_KEPT = (
    *("*.sqlite*", "*.tmp", "*.lock", "staged-*", "locks", "worktrees", "agents", "settings.json"),
    *("refreshed", "refresh-started", "last-fault.json", "paused", "install.json", "version.json"),
)


class Snapshot(TypedDict):
    id: str
    time: float
    reason: str
    automatic: bool | None  # None for one of a newer release
    files: int
    bytes: int


def areas(project: Project) -> dict[str, str]:
    """The folder of each area. The last holds the first, and is never copied whole."""
    return {
        "data": project.data,
        "handoffs": os.path.join(userdata.project_folder(project), handoffs.FOLDER),
        "personal": os.path.normpath(notes.personal_folder()),
        "project": project.root,
    }


def present(project: Project) -> dict[str, str]:
    """The path of each file that a snapshot would hold now, by its name there."""
    project.make_data_folder()  # Refuses a link that leads elsewhere.
    return {
        f"{area}/{name}": os.path.join(folder, name)
        for area, folder in areas(project).items()
        if area != "project"
        for name in _walk(folder, _NOT_KEPT if area == "data" else ("*.tmp",))
    }


def create(project: Project, reason: str, changing: journal.Contents | None = None) -> Snapshot:
    """Take a snapshot. It is automatic if it is told what is about to be changed."""
    touched, coming, folders = {}, {}, areas(project)
    for changed, data in (changing or {}).items():
        name = _name_of(folders, changed)
        coming[name] = None if data is None else zlib.crc32(data)
        touched[name] = changed
    manifest = {"version": VERSION, "time": time.time(), "reason": printable(reason)}
    manifest |= {"automatic": changing is not None, "coming": coming}
    path = _free_path(project)
    with rotation.held_off(project), _writing(path) as archive:
        archive.writestr(MANIFEST, json.dumps(manifest))
        for name, source in (present(project) | touched).items():
            with suppress(FileNotFoundError):
                archive.write(source, name)
    alike = [each for each in listed(project) if each["automatic"] == manifest["automatic"]]
    # The new one stays even if the clock was set back.
    for old in [each for each in alike if each["id"] != path.stem][KEPT - 1 :]:
        path.with_stem(old["id"]).unlink(missing_ok=True)
    return _described(path)


def listed(project: Project) -> list[Snapshot]:
    """Newest first."""
    return sorted(map(_described, _paths(project)), key=lambda each: -each["time"])


@contextmanager
def opened(project: Project, typed: str) -> Iterator[tuple[str, zipfile.ZipFile]]:
    """The id and contents of the snapshot with this id, or of the `latest`."""
    ids = [each["id"] for each in listed(project) if typed in (LATEST, each["id"])]
    if not ids:
        named = "" if typed == LATEST else f" {typed!r}"
        raise UserError(f"There is no snapshot{named}. `kg snapshot list` shows this project's.")
    try:
        with zipfile.ZipFile(_folder(project) / f"{ids[0]}.zip") as archive:
            formats.refuse_newer(manifest_of(archive), VERSION, f"Snapshot {ids[0]}")
            yield ids[0], archive
    except (zipfile.BadZipFile, zlib.error) as error:
        raise UserError(f"Snapshot {ids[0]} is damaged ({error}). Nothing was changed.") from error


def manifest_of(archive: zipfile.ZipFile) -> dict[str, Any]:
    try:
        return dict(json.loads(archive.read(MANIFEST)))
    except (KeyError, TypeError, ValueError) as error:
        raise zipfile.BadZipFile(f"no readable {MANIFEST}") from error


def forget(project: Project, sessions: Sequence[str] | None) -> None:
    """Take out of every snapshot what was drawn from these sessions, or from any."""

    def is_theirs(name: str, data: bytes) -> bool:
        is_drawn = name.startswith("data/candidates/") and b'"harvested"' in data
        if not (is_drawn or name.startswith("handoffs/")):
            return False
        return sessions is None or any(session.encode() in data for session in sessions)

    for path in _paths(project):
        try:
            _rewrite(path, lambda name, data: None if is_theirs(name, data) else data)
        except (zipfile.BadZipFile, zlib.error):
            path.unlink()


def rewrite(project: Project, edit: Callable[[str, bytes], bytes]) -> None:
    """Pass each member of each snapshot, by name, through `edit`."""
    for path in _paths(project):
        # One that is damaged, newer or out of a sandbox's reach is left as it is.
        with suppress(zipfile.BadZipFile, zlib.error, OSError):
            _rewrite(path, edit)


def _rewrite(path: Path, edit: Callable[[str, bytes], bytes | None]) -> None:
    """A member for which `edit` gives None is dropped."""
    with _writing(path) as new, zipfile.ZipFile(path) as old:
        formats.refuse_newer(manifest_of(old), VERSION, str(path))
        for name in old.namelist():
            if (data := edit(name, old.read(name))) is not None:
                new.writestr(name, data)


@contextmanager
def _writing(path: Path) -> Iterator[zipfile.ZipFile]:
    # One name for all, so that what a kill leaves is overwritten.
    temporary = path.with_name("unfinished.tmp")
    with locks.at(str(path.with_name("lock"))):
        with temporary.open("wb") as file:
            options: dict[str, Any] = {"compresslevel": 1, "strict_timestamps": False}
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, **options) as archive:
                yield archive
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)


def _described(path: Path) -> Snapshot:
    status = path.stat()
    try:
        with zipfile.ZipFile(path) as archive:
            manifest, count = manifest_of(archive), len(archive.namelist()) - 1
    except (zipfile.BadZipFile, zlib.error):
        manifest, count = {"time": status.st_mtime, "reason": "damaged", "automatic": True}, 0
    if formats.is_newer(manifest, VERSION):  # Of neither sort, so that it is never pruned.
        manifest = {"time": status.st_mtime, "reason": "of a newer release", "automatic": None}
    told = {key: manifest[key] for key in ("time", "reason", "automatic")}
    return cast(Snapshot, {"id": path.stem, **told, "files": count, "bytes": status.st_size})


def _name_of(folders: dict[str, str], path: str) -> str:
    inside = ((area, below(folder, os.path.normpath(path))) for area, folder in folders.items())
    return next(f"{area}/{name}" for area, name in inside if name)


def _free_path(project: Project) -> Path:
    folder = Path(userdata.make_project_folder(project, _FOLDER))
    now = time.strftime("%Y%m%d-%H%M%S")
    # Counted on from the highest, so that a pruned snapshot's id never names another.
    used = [int(path.stem[len(now) + 1 :] or 1) for path in _paths(project) if now in path.stem]
    return folder / (f"{now}-{max(used) + 1}.zip" if used else f"{now}.zip")


def _paths(project: Project) -> list[Path]:
    return [path for path in _folder(project).glob("*.zip") if _ID.fullmatch(path.stem)]


def _folder(project: Project) -> Path:
    return Path(userdata.project_folder(project), _FOLDER)


def _walk(folder: str, left_out: tuple[str, ...]) -> Iterator[str]:
    """Hidden names, such as `.git`, and links are left out too."""
    for child in list(os.scandir(folder)) if os.path.isdir(folder) else ():
        name = child.name
        if name[0] == "." or printable(name) != name or any(fnmatch(name, p) for p in left_out):
            continue
        if child.is_dir(follow_symlinks=False):
            yield from (f"{name}/{inner}" for inner in _walk(child.path, left_out))
        elif child.is_file(follow_symlinks=False):
            yield name
