"""Copies of the index as it was on a distant branch, so that returning there is little work.

A copy is only a better start: the refresh goes on to bring each of its parts up to date.
"""

import os
import shutil
import sqlite3
import time
import zlib
from collections.abc import Collection, Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from knowledge_graph.core import index, locks
from knowledge_graph.mining import ancestry, gitlog
from knowledge_graph.runtime import git, lookup
from knowledge_graph.runtime.project import Project
from knowledge_graph.search import text_source

FOLDER = "parked"
FAR = 300  # commits; fewer are followed about as quickly as the index is copied
KEPT = 2
KEPT_SECONDS = 14 * 86_400

_FILES = ("index.sqlite", "texts.sqlite")


def follow_head(
    project: Project, parts: Sequence[index.Part], lasting: Collection[index.Part]
) -> None:
    """If HEAD has moved far, park the index, and go on from a parked one that is nearer.

    A part without tables may have written elsewhere since, so it runs again unless it is `lasting`.
    """
    with index.current(project) as db, ExitStack() as stack:
        tip = ancestry.tip(db) if lookup.has_part(db, ancestry.PART.name) else ""
        if not tip or not gitlog.head(project) or tip == gitlog.head(project):
            return
        lost, gained = _apart(project, tip)
        if lost + gained < FAR:
            return
        stores = (db, stack.enter_context(text_source.opened(project)))
        layout = _layout(parts, stores[1])
        # Hooks go on reading. A lock that is taken, a full disk or a broken copy only costs time.
        with suppress(OSError, sqlite3.DatabaseError):
            for name in sorted({part.name for part in parts}):
                stack.enter_context(locks.of_checkout(project, name, 0))
            nearer = _nearest(project, layout, lost + gained - FAR)
            if nearer or lost >= FAR:
                _park(stores, _folder(project) / f"{tip}-{layout}")
            if nearer:
                _restore(nearer, stores, [p for p in parts if not (p.schema or p in lasting)])


def remove_old(project: Project) -> None:
    """Also those of commits that are gone: history may be rewritten to be rid of something."""
    with suppress(FileNotFoundError):  # Another refresh took one meanwhile.
        for place, copy in enumerate(_copies(project)):
            is_old = place >= KEPT or time.time() - copy.stat().st_mtime > KEPT_SECONDS
            is_gone = not git.ask(project.root, "cat-file", "-t", "--", _commit_of(copy))
            if is_old or is_gone or any((copy / name).is_symlink() for name in _FILES):
                shutil.rmtree(copy, ignore_errors=True)


def _folder(project: Project) -> Path:
    return Path(project.checkout_data, FOLDER)


def _copies(project: Project) -> list[Path]:
    """The latest first."""
    folder = _folder(project)
    if folder.is_symlink() or not folder.is_dir():
        return []
    found = [copy for copy in folder.iterdir() if copy.is_dir() and not copy.is_symlink()]
    return sorted(found, key=lambda copy: -copy.stat().st_mtime)


def _commit_of(copy: Path) -> str:
    return copy.name.partition("-")[0]


def _layout(parts: Sequence[index.Part], texts: sqlite3.Connection) -> str:
    """A copy that another release made would have to be built anew."""
    version = texts.execute("PRAGMA user_version").fetchone()[0]
    return str(zlib.crc32(ascii([version, *(part.schema for part in parts)]).encode()))


def _apart(project: Project, commit: str) -> tuple[int, int]:
    """How many commits only `commit` has, and how many only HEAD. Zeros if git cannot say."""
    span = f"{commit}...{gitlog.head(project)}"
    counts = git.ask(project.root, "rev-list", "--count", "--left-right", "--end-of-options", span)
    lost, gained = map(int, counts.split() or (0, 0))
    return lost, gained


def _nearest(project: Project, layout: str, within: int) -> Path | None:
    remove_old(project)
    usable = [copy for copy in _copies(project) if copy.name.endswith(f"-{layout}")]
    found = None
    for copy in usable:
        if _commit_of(copy) == gitlog.head(project):
            return copy
    for copy in usable:
        if 0 < (distance := sum(_apart(project, _commit_of(copy)))) <= within:
            found, within = copy, distance
    return found


def _park(stores: Sequence[sqlite3.Connection], copy: Path) -> None:
    if copy.parent.is_symlink():
        return
    draft = copy.with_name("draft")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(mode=0o700, parents=True)
    for store, name in zip(stores, _FILES, strict=True):
        with closing(sqlite3.connect(draft / name)) as target:
            store.backup(target)
    shutil.rmtree(copy, ignore_errors=True)
    os.replace(draft, copy)


def _differing(
    parts: list[index.Part], one: sqlite3.Connection, other: sqlite3.Connection
) -> list[str]:
    return [p.name for p in parts if index.fingerprint_of(one, p) != index.fingerprint_of(other, p)]


def _restore(copy: Path, stores: Sequence[sqlite3.Connection], tableless: list[index.Part]) -> None:
    """Each store appears whole, and neither depends on the other."""
    try:
        for store, name in zip(stores, _FILES, strict=True):
            uri = f"{(copy / name).absolute().as_uri()}?mode=rw"
            with closing(sqlite3.connect(uri, uri=True, isolation_level=None)) as source:
                if store is stores[0]:
                    index.outdate(source, _differing(tableless, source, store))
                source.backup(store)
    finally:
        shutil.rmtree(copy, ignore_errors=True)
