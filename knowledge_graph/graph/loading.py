"""Putting the graph together, and keeping it for as long as its sources stay the same."""

import os
import sqlite3
import threading
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from knowledge_graph.core import index, tree
from knowledge_graph.core.files import printable
from knowledge_graph.graph import sources, stated
from knowledge_graph.graph.model import ENTRY_KINDS, STATED_TYPES, Item, Link, moment_of
from knowledge_graph.graph.network import Graph
from knowledge_graph.mining import cochange, history
from knowledge_graph.runtime import localfiles
from knowledge_graph.runtime.knowledge import links
from knowledge_graph.runtime.project import DATA_FOLDER, Project, lineage, module_of
from knowledge_graph.runtime.upkeep import background

PARTS = (*sources.WRITTEN_PARTS, cochange.PART)

# Looking at every file of a large project takes longer than any question does.
_MANY_FILES = 2000
TRUSTED_SECONDS = 10
_COARSEST_FILE_TIME = 2

_LAST_MOVES = """
SELECT old_path, path FROM history WHERE present AND old_path > :a AND old_path < :z
AND NOT EXISTS (SELECT 1 FROM history_files WHERE present AND path > :a AND path < :z)
AND commit_id >= (SELECT max(commit_id) FROM changes WHERE old_path > :a AND old_path < :z)
AND commit_id >= (SELECT ifnull(max(commit_id), 0) FROM history WHERE path > :a AND path < :z)"""


@dataclass
class _Kept:
    graph: Graph
    inputs: object
    signs: object = None
    trusted_until: float = 0
    checked: float = 0  # when the last full check began
    watched: Sequence[str] = ()  # in a large project, every file and folder that the graph rests on


_kept: dict[str, _Kept] = {}
_lock = threading.Lock()


def current(project: Project, strictly: bool = False) -> Graph:
    """Today's graph. Unless `strictly`, a large project's hand edits may show seconds late."""
    with _lock:
        kept = _kept.get(project.root)
        if strictly or not (kept and _is_trusted(project, kept)):
            kept = _checked(project, kept)
            _kept.clear()
            _kept[project.root] = kept
        return kept.graph


def build(
    project: Project,
    db: sqlite3.Connection,
    paths: Iterable[str],
    mined: Iterable[Link],
    said: Sequence[Link],
    moment: str,
    spare: Iterable[Item] = (),
) -> Graph:
    """The graph of these files, with those stated links of `said` that hold at `moment`.

    A withdrawn entry, or one of `spare`, is in it only while a stated link names it.
    """
    entries = list(sources.entries(db))
    # A note stands for its file, and our own records are no part of the project's structure.
    notes = {item.path for item in entries if item.kind == "note"}
    own = (path for path in paths if not path.startswith((".knowledge/", f"{DATA_FOLDER}/")))
    places = sources.places(path for path in own if path not in notes and printable(path) == path)
    items = {item.id: item for item in (*entries, *places)}
    likenesses = sources.likenesses(db)
    similar = (link for link in likenesses if link.strength >= sources.SIMILAR)
    found = [*sources.written(project, db, items), *mined, *similar]
    holding = [link for link in said if link.holds_at(moment)]
    if missing := {end for link in holding for end in (link.source, link.target)} - items.keys():
        items |= {i.id: i for i in (*spare, *sources.withdrawn(project)) if i.id in missing}
    for link in holding:
        item = items.get(link.target)
        if link.type == "supersedes" and item and item.status == "admitted":
            items[item.id] = item._replace(status="superseded")
    unique = {
        link[:3]: link
        for link in (*found, *sorted(holding, key=lambda each: each.valid_from))
        if link.source != link.target and link.source in items and link.target in items
    }
    return Graph(items, list(unique.values()), sources.rules(db), likenesses, said)


def _is_trusted(project: Project, kept: _Kept) -> bool:
    if not kept.watched or kept.signs != _signs(project):
        return False
    if time.monotonic() >= kept.trusted_until:
        since = kept.checked - _COARSEST_FILE_TIME
        holding = (_holding(kept.graph, moment_of(at)) for at in (kept.checked, time.time()))
        if next(holding) != next(holding) or _is_any_touched(kept.watched, since):
            return False
        kept.trusted_until = time.monotonic() + TRUSTED_SECONDS
    return True


def _is_any_touched(paths: Iterable[str], since: float) -> bool:
    try:
        return any(max(e.st_mtime, e.st_ctime) >= since for e in map(os.lstat, paths))
    except OSError:
        return True


def _watched(project: Project, graph: Graph, paths: list[str]) -> list[str]:
    """A folder's time tells of the files that came to it or left it."""
    named = {*paths, *(item.path for item in graph.items.values() if item.kind in ENTRY_KINDS)}
    folders = {each for folder in set(map(module_of, named)) for each in lineage(folder)}
    return [f"{project.root}/{path}" for path in sorted(named | folders)]


def _checked(project: Project, kept: _Kept | None) -> _Kept:
    began = time.time()
    with index.current(project, *PARTS) as db:
        paths, now = tree.files(project), moment_of(time.time())
        parts = [index.fingerprint_of(db, part) for part in PARTS]
        stamps = stated.stamps(project)
        if not kept or kept.inputs != (paths, parts, stamps, _holding(kept.graph, now)):
            said, problems = stated.read(project)
            said = _following_renames(db, said, set(paths))
            mined = [*sources.co_changes(db), *sources.readings(project, db)]
            graph = build(project, db, paths, mined, said, now)
            graph.notices += [*problems, *_dangling(graph, now)]
            kept = _Kept(graph, (paths, parts, stamps, _holding(graph, now)))
            kept.watched = _watched(project, graph, paths) if len(paths) > _MANY_FILES else ()
    kept.signs, kept.checked = _signs(project), began
    kept.trusted_until = time.monotonic() + TRUSTED_SECONDS
    return kept


def _following_renames(db: sqlite3.Connection, said: list[Link], paths: set[str]) -> list[Link]:
    ends = {end for link in said for end in (link.source, link.target)}
    lost = ends and ends - {item.id for item in sources.places(paths)}
    now = {end: _folder_now(db, end) or history.current_name(db, end) for end in lost}
    return [
        link._replace(
            source=now.get(link.source, link.source), target=now.get(link.target, link.target)
        )
        for link in said
    ]


def _folder_now(db: sqlite3.Connection, folder: str) -> str:
    """Where most of its files went in the commit that emptied a folder; empty if they did not."""
    moves = db.execute(_LAST_MOVES, {"a": f"{folder}/", "z": f"{folder}0"})  # "0" follows "/".
    tails = ((old.removeprefix(folder), new) for old, new in moves)
    places = Counter(new.removesuffix(tail) for tail, new in tails if new.endswith(tail))
    return max(sorted(places), key=places.__getitem__, default="")


def _dangling(graph: Graph, moment: str) -> list[str]:
    lost = [
        f"{link.sentence} names something that is gone. `kg unlink` ends it."
        for link in graph.stated
        if link.holds_at(moment) and not (link.source in graph.items and link.target in graph.items)
    ]
    several = f"{len(lost)} stated links name something that is gone: see `kg graph stated`."
    return [several] if lost[1:] else lost


def _holding(graph: Graph, moment: str) -> list[bool]:
    return [link.holds_at(moment) for link in graph.stated]


def _signs(project: Project) -> list[str]:
    """What changes with any commit, refresh or `kg` command that writes, and is cheap to see."""
    folders = (project.path(f"{links.FOLDER}/{name}") for name in STATED_TYPES)
    watched = (project.index_path, f"{project.index_path}-wal", *folders)
    return [background.inputs(project), *map(localfiles.stamp, watched)]
