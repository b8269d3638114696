"""Hearing of changes to a project's files, its HEAD and what is known about it."""

import os
import queue
import threading
from collections.abc import Iterable, Iterator
from contextlib import suppress

from watchdog import events as heard
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver, ObservedWatch
from watchdog.observers.polling import PollingObserver

from knowledge_graph.core import tree
from knowledge_graph.core.errors import UserError
from knowledge_graph.runtime import events, faults, git, localfiles, userdata
from knowledge_graph.runtime.knowledge import notes, rules
from knowledge_graph.runtime.project import PAUSED_FILE, ROOT_MODULE, Project, below
from knowledge_graph.runtime.session import handoffs
from knowledge_graph.runtime.settings import CONFIG_FILE
from knowledge_graph.runtime.transcripts import consent
from knowledge_graph.runtime.upkeep import background

_BATCH_SECONDS = 0.25
_POLL_SECONDS = 5
# Each watched folder costs a thread, so a project with more at its top is watched as one.
_MAX_TOP_FOLDERS = 40
# Not opening or closing: whoever reacts to a change reads files.
_KINDS: list[type[heard.FileSystemEvent]] = [
    heard.FileCreatedEvent,
    heard.FileModifiedEvent,
    heard.FileDeletedEvent,
    heard.FileMovedEvent,
    heard.DirCreatedEvent,
    heard.DirDeletedEvent,
    heard.DirMovedEvent,
]


def changes(project: Project, stop: threading.Event, ticking: bool = False) -> Iterator[set[str]]:
    """Batches of changed paths, all absolute, until `stop` is set.

    The first is empty, and comes once nothing more can be missed. The index and ignored files are
    left out, so a refresh does not set off another. With `ticking`, quiet moments come too, empty.
    """
    watches, settings = _Watches(), project.path(CONFIG_FILE)
    try:
        tops = _top_folders(project)
        watches.keep(tops | _other_folders(project))
        head = _head(project)
        yield set()
        while not stop.wait(_BATCH_SECONDS):
            paths = watches.drain()
            if any(os.path.dirname(path) == project.root or path == settings for path in paths):
                tops = _top_folders(project)
            # What was put in a new folder before it was watched has made no event.
            changed = _relevant(project, paths | watches.keep(tops | _other_folders(project)))
            if head != (head := _head(project)):
                changed.add(os.path.join(project.git_root or project.root, ".git"))
            if changed or ticking:
                yield changed
    finally:
        watches.close()


class _Watches(heard.FileSystemEventHandler):
    def __init__(self) -> None:
        self._paths: queue.SimpleQueue[str] = queue.SimpleQueue()
        self._watched: dict[tuple[str, bool], tuple[BaseObserver, ObservedWatch]] = {}
        # Polling takes over where the system has no more watches to give.
        self._observers = (Observer(), PollingObserver(timeout=_POLL_SECONDS))
        for observer in self._observers:
            observer.start()

    def on_any_event(self, event: heard.FileSystemEvent) -> None:
        for path in filter(None, (event.src_path, event.dest_path)):
            self._paths.put(os.fsdecode(path))

    def drain(self) -> set[str]:
        paths = {self._paths.get() for _ in range(self._paths.qsize())}
        # A watch ends with its folder, which a checkout may have deleted and made anew.
        self.keep({each for each in self._watched if each[0] not in paths})
        return paths

    def keep(self, wanted: set[tuple[str, bool]]) -> set[str]:
        """Watch just these folders, each with those below it or not, and return the new ones."""
        for gone in self._watched.keys() - wanted:
            observer, watch = self._watched.pop(gone)
            with suppress(KeyError):
                observer.unschedule(watch)
        return {each[0] for each in wanted - self._watched.keys() if self._add(*each)}

    def close(self) -> None:
        for observer in self._observers:
            observer.stop()
            observer.join()

    def _add(self, folder: str, recursive: bool) -> bool:
        for observer in self._observers if os.path.isdir(folder) else ():
            with suppress(OSError):
                watch = observer.schedule(self, folder, recursive=recursive, event_filter=_KINDS)
                self._watched[folder, recursive] = observer, watch
                return True
        return False


def _head(project: Project) -> list[str]:
    """Asked for, since `.git` is far too busy to watch."""
    return list(map(localfiles.stamp, background.head_files(project)))


def _top_folders(project: Project) -> set[tuple[str, bool]]:
    """One by one, so that `node_modules` and its like use up none of the system's watches."""
    with os.scandir(project.root) as found:
        names = _own(project, (f"{e.name}/" for e in found if e.is_dir(follow_symlinks=False)))
    if len(names) > _MAX_TOP_FOLDERS:
        return {(project.root, True)}
    return {(project.root, False), *((project.path(name), True) for name in names)}


def _other_folders(project: Project) -> set[tuple[str, bool]]:
    folders = {(os.path.dirname(file), False) for file in _local_files(project)}
    folders |= {(folder, True) for folder in _stores(project)}
    return {each for each in folders if os.path.isdir(each[0])}


def _stores(project: Project) -> tuple[str, ...]:
    return (
        os.path.join(project.data, rules.CANDIDATES_FOLDER),
        rules.local_folder(project),
        os.path.join(userdata.project_folder(project), handoffs.FOLDER),
        os.path.normpath(notes.personal_folder()),
    )


def _local_files(project: Project) -> tuple[str, ...]:
    names = (events.LOG_FILE, faults.FAULT_FILE, PAUSED_FILE)
    return (
        *(os.path.join(project.data, name) for name in names),
        os.path.join(userdata.project_folder(project), consent.FORGOTTEN_FILE),
        consent.off_marker(),
    )


def _relevant(project: Project, paths: set[str]) -> set[str]:
    local = (*_stores(project), *_local_files(project))
    kept = {path for path in paths if any(below(each, path) for each in local)}
    inside = {name for path in paths - kept if (name := below(project.root, path))}
    return kept | set(map(project.path, _own(project, inside - {ROOT_MODULE, rules.INDEX_PATH})))


def _own(project: Project, paths: Iterable[str]) -> set[str]:
    """Those that are neither excluded nor ignored. A node counts though git ignores it."""
    try:
        excluded = tree.excluder(project)
    except UserError:  # The settings are being edited, and their repair must be heard.
        return {path for path in paths if path.startswith(os.path.dirname(CONFIG_FILE))}
    kept = {path for path in paths if not excluded(path)}
    asked = "".join(f"./{p}\0" for p in kept if p.rpartition("/")[2] not in rules.NODE_NAMES)
    if not asked or not project.git_root or tree.is_ignored(project, ""):
        return kept
    with suppress(git.GitError):  # It also fails when nothing is ignored.
        ignored = git.run(project.root, "check-ignore", "-z", "--stdin", stdin=asked)
        kept -= {path.removeprefix("./") for path in ignored.split("\0")}
    return kept
