"""Logging the edits of editors and agents that have no hooks, as seen on disk."""

from __future__ import annotations

import os
import re
import threading
import time
import zlib
from collections.abc import Iterator
from contextlib import suppress

from filelock import Timeout

from knowledge_graph.core import config, file_watcher, locks, tree
from knowledge_graph.core.errors import UserError
from knowledge_graph.runtime import events, filekinds, git, localfiles
from knowledge_graph.runtime.knowledge import rules
from knowledge_graph.runtime.project import ROOT_MODULE, Project, below, lineage, module_of
from knowledge_graph.runtime.upkeep import background

QUIET_SECONDS = 2.0
LONGEST_WAIT_SECONDS = 30
# A command's hook runs when it ends, and this is how long Claude Code lets one run by default.
HOOK_WAIT_SECONDS = 120
VIA = "watch"

_LARGEST_FILE = 2_000_000
_REMEMBERED_AT_START = 2000
_LOG_BYTES = 256_000
_SCRATCH = re.compile(r"(~|\.(sw[a-p]|tmp|kg-tmp|bak|orig|rej|crswap)|___|/#.*#|/\.DS_Store)$")
# What formatters add, remove and swap. A NUL is the other half of a character in UTF-16.
_LAYOUT = b" \t\r\n\f\0'\"(),;"


def record(project: Project, stop: threading.Event) -> Iterator[list[events.Event]]:
    """Log edits until `stop` is set, and yield them. The first list is empty: watching began."""
    lock = locks.of_checkout(project, "watch", seconds=0)
    try:
        lock.acquire()
    except Timeout:
        raise UserError("`kg watch` is already running in this checkout.") from None
    try:
        changes = file_watcher.changes(project, stop, ticking=True)
        next(changes)
        recorder = Recorder(project)
        yield []
        for changed in changes:
            if logged := recorder.hear(changed, time.time()):
                yield logged
        if logged := recorder.finish():
            yield logged
    finally:
        lock.release()


class Recorder:
    """Told of changed paths and of the time, it decides which were someone's edits."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._session = f"{VIA}-{os.urandom(4).hex()}"
        self._files = set(tree.files(project))
        self._stash_file = git.ask(project.root, "rev-parse", "--git-path", "logs/refs/stash")
        self._git_state = self._ask_git_state()
        changed = git.ask(project.root, "ls-files", "-z", "-mo", "--exclude-standard").split("\0")
        listed = changed[:-1] if project.git_root else sorted(self._files)
        self._gists = {path: self._gist_on_disk(path) for path in listed[:_REMEMBERED_AT_START]}
        self._heard: set[str] = set()
        self._first_heard = self._last_heard = 0.0
        self._is_disowned = False  # Git or a pause has come between these changes.
        self._held: list[events.Event] = []
        self._unlearned = 0

    def hear(self, changed: set[str], now: float) -> list[events.Event]:
        """Log what has come to rest, and return it."""
        if paths := {path for each in changed if (path := self._own(each))}:
            self._first_heard = self._first_heard if self._heard else now
            self._heard |= paths
            self._last_heard = now
        if self._git_state != (state := self._ask_git_state()):
            self._git_state, self._is_disowned, self._last_heard = state, True, now
        self._is_disowned |= bool(self._heard) and self._project.is_paused()
        is_overdue = self._heard and now - self._first_heard >= LONGEST_WAIT_SECONDS
        if now - self._last_heard >= QUIET_SECONDS or is_overdue:
            self._settle()
        return self._log(now)

    def finish(self) -> list[events.Event]:
        self._settle()
        return self._log(float("inf"))

    def _settle(self) -> None:
        heard, is_disowned = self._heard, self._is_disowned
        self._heard, self._is_disowned = set(), False
        folders = [path for path in heard if os.path.isdir(self._project.path(path))]
        with suppress(UserError):  # The settings are being edited.
            heard |= set(tree.named(self._project, (), under=folders) if folders else ())
        present = {path for path in heard if os.path.isfile(self._project.path(path))}
        worked = sorted(filter(_is_work, present))
        if is_disowned or len(worked) > events.MOST_FILES_AT_ONCE:
            self._gists = {path: gist for path, gist in self._gists.items() if path not in heard}
        else:
            self._held += filter(None, map(self._edit, worked))
        self._files = (self._files - heard) | present if heard else self._files

    def _edit(self, path: str) -> events.Event | None:
        """None if only its layout or date changed, or if git put this content there."""
        above = lineage(module_of(path))[:-1]
        if any(os.path.exists(self._project.path(f"{folder}/.git")) for folder in above):
            return None  # A submodule, or a checkout of its own.
        before, gist = self._gists.get(path), self._gist_on_disk(path)
        self._gists[path] = gist
        if gist is None or (gist == before and path in self._files) or gist == self._staged(path):
            return None
        kind = events.EDITED if path in self._files else events.CREATED
        event = events.new(kind, path, s=self._session, w=self._project.worktree, via=VIA)
        with suppress(OSError):
            event["t"] = min(event["t"], int(os.path.getmtime(self._project.path(path))))
        return event

    def _log(self, now: float) -> list[events.Event]:
        if not self._held:
            return []
        log = [
            event
            for event in events.recent(self._project, _LOG_BYTES)
            if event.get("via") != VIA and event.get("w", "") == self._project.worktree
        ]
        written = {event["p"]: event["t"] for event in log if event["e"] in events.WRITES}
        read = {event["p"]: event["t"] for event in log if event["e"] == events.READ}

        def may_yet_be_logged(edit: events.Event) -> bool:
            """An agent has just read the file, so this may be the start of its long command."""
            latest = max(written.get(edit["p"], 0), edit["t"] - HOOK_WAIT_SECONDS)
            return bool(read.get(edit["p"], 0) > latest and now < edit["t"] + HOOK_WAIT_SECONDS)

        unlogged = [each for each in self._held if written.get(each["p"], 0) < each["t"]]
        self._held = list(filter(may_yet_be_logged, unlogged))
        due = [each for each in unlogged if each not in self._held]
        if not due or self._project.is_paused():
            return []
        events.append(self._project, due)
        self._refresh_after(len(due))
        return due

    def _refresh_after(self, writes: int) -> None:
        self._unlearned += writes
        with suppress(UserError):
            is_due = self._unlearned >= config.load(self._project)["refresh_threshold"]
            if is_due and background.start(self._project):
                self._unlearned = 0

    def _own(self, full: str) -> str | None:
        path = below(self._project.root, full)
        is_own = path and path != ROOT_MODULE and not below(self._project.data, full)
        return path if is_own and path != ".git" else None

    def _ask_git_state(self) -> list[str]:
        """It changes with a checkout, pull, rebase, reset, commit or stash."""
        stash = [os.path.join(self._project.root, self._stash_file)] if self._stash_file else []
        return list(map(localfiles.stamp, [*background.head_files(self._project), *stash]))

    def _gist_on_disk(self, path: str) -> int | None:
        full = self._project.path(path)
        is_plain = os.path.isfile(full) and not os.path.islink(full)
        is_small = localfiles.size(full) <= _LARGEST_FILE
        return _gist(localfiles.read(full)) if is_plain and is_small else None

    def _staged(self, path: str) -> int | None:
        with suppress(git.GitError):
            text = git.run(self._project.root, "cat-file", "blob", f":./{path}")
            return _gist(text.encode("utf-8", "surrogateescape"))
        return None


def _gist(content: bytes) -> int | None:
    """The same however the text is laid out. None while git's conflict marks are in it."""
    if b"\n>>>>>>> " in content and b"<<<<<<< " in content:
        return None
    return zlib.crc32(content.removeprefix(b"\xef\xbb\xbf").translate(None, _LAYOUT))


def _is_work(path: str) -> bool:
    """Not an editor's scratch file, nor what a tool writes, ourselves included."""
    is_ours = path.startswith(".knowledge/") or path.rpartition("/")[2] in rules.NODE_NAMES
    return not (is_ours or filekinds.is_noise(path) or _SCRATCH.search(f"/{path}"))
