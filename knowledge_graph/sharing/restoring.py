"""How the present differs from a snapshot, and going back to one."""

import os
import zipfile
import zlib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NotRequired, TypedDict

from knowledge_graph import snapshots
from knowledge_graph.core import caches, journal, limits
from knowledge_graph.core.journal import Contents
from knowledge_graph.entries import nodes
from knowledge_graph.eventlog import rotation
from knowledge_graph.lifecycle import ledger
from knowledge_graph.runtime import events
from knowledge_graph.runtime.knowledge import rules
from knowledge_graph.runtime.project import Project

PARTS = ("events", "candidates", "handoffs", "rules", "personal", "project")
# Beside the parts: the files that the command which took the snapshot went on to change.
OWN = "own"


class Difference(TypedDict):
    name: str
    part: str
    change: str
    restored: bool
    lines: NotRequired[dict[str, int]]  # of the log of events: how many were added and removed


class Comparison(TypedDict):
    id: str
    changes: list[Difference]


class Restored(Comparison):
    snapshot: str | None  # the one that undoes the restore


def take(project: Project, reason: str) -> snapshots.Snapshot:
    with ledger.opened(project):
        return snapshots.create(project, reason)


def diff(project: Project, typed: str, only: Sequence[str] = ()) -> Comparison:
    """What has changed since a snapshot, and what a restore would do about it."""
    with snapshots.opened(project, typed) as (snapshot_id, archive):
        return {"id": snapshot_id, "changes": _changes(project, archive, only)}


def restore(project: Project, typed: str, only: Sequence[str] = ()) -> Restored:
    """All or nothing, and after a snapshot of its own, so that it can be undone."""
    with ledger.opened(project) as book:
        with rotation.held_off(project):
            with snapshots.opened(project, typed) as (snapshot_id, archive):
                changes = _changes(project, archive, only)
                contents = _contents(project, archive, changes)
            undo = None
            if contents:
                undo = snapshots.create(project, f"before restoring {snapshot_id}", contents)["id"]
                journal.write(contents, project)
        book.reindex()
    if any(each["part"] == "events" for each in changes):
        caches.discard(project.index_path)  # It has counted the events that are now gone.
    return {"id": snapshot_id, "changes": changes, "snapshot": undo}


def _contents(project: Project, archive: zipfile.ZipFile, changes: list[Difference]) -> Contents:
    due = {each["name"]: each["change"] != "added" for each in changes if each["restored"]}
    return {_path(project, n): archive.read(n) if held else None for n, held in due.items()}


def _changes(project: Project, archive: zipfile.ZipFile, only: Sequence[str]) -> list[Difference]:
    coming = snapshots.manifest_of(archive)["coming"]
    then = {e.filename: e.CRC for e in archive.infolist() if e.filename != snapshots.MANIFEST}
    paths = snapshots.present(project)
    changes: list[Difference] = []
    for name in sorted(then.keys() | paths.keys() | coming.keys()):
        part = _part(name)
        if only and part not in only and not (OWN in only and name in coming):
            continue
        old, now = then.get(name), _checksum(paths.get(name) or _path(project, name))
        if old == now:
            continue
        # Tracked files, and personal notes and rules added since, may be other work.
        is_guarded = part == "project" or (part in ("personal", "rules") and old is None)
        change = "added" if old is None else "removed" if now is None else "changed"
        restored = not is_guarded or (name in coming and coming[name] == now)
        changes.append({"name": name, "part": part, "change": change, "restored": restored})
        if name == f"data/{events.LOG_FILE}":
            changes[-1]["lines"] = _lines_changed(archive, name, _path(project, name))
    return changes


def _lines_changed(archive: zipfile.ZipFile, name: str, path: str) -> dict[str, int]:
    old = Counter(archive.read(name).splitlines() if name in archive.namelist() else ())
    new = Counter(Path(path).read_bytes().splitlines() if os.path.isfile(path) else ())
    return {"added": (new - old).total(), "removed": (old - new).total()}


def _part(name: str) -> str:
    """`events` stands for all that was logged, and whatever was folded from it."""
    if name.startswith(f"data/{rules.CANDIDATES_FOLDER}/"):
        return "candidates"
    if name.startswith(f"data/{rules.LOCAL_FOLDER}/"):
        return "rules"
    area = name.partition("/")[0]
    return "events" if area == "data" else area


def _path(project: Project, name: str) -> str:
    area, _, inner = limits.inner_path(name).partition("/")
    if area == "project":
        return project.path(nodes.resolve(project, inner))
    folder = snapshots.areas(project).get(area)
    if not folder:
        raise zipfile.BadZipFile(f"{name} belongs nowhere")
    path = os.path.normpath(os.path.join(folder, inner))
    if area == "data" and os.path.realpath(path) != path:
        raise OSError(f"{path} is behind a symbolic link; remove it so that data stays local")
    return path


def _checksum(path: str) -> int | None:
    return zlib.crc32(Path(path).read_bytes()) if os.path.isfile(path) else None
