"""The refresh that hooks start: one at a time, at low priority, and for a limited time."""

import os
import sys
import threading
import time
from contextlib import suppress

from filelock import Timeout

from knowledge_graph.core import config, locks
from knowledge_graph.runtime import faults
from knowledge_graph.runtime.project import Project
from knowledge_graph.runtime.upkeep import autosync, background
from knowledge_graph.tasks import refresh

_NAME = "background refresh"
_LOCK = "background"
_POLL_SECONDS = 0.2
_CANCEL_SECONDS = 10


def run(project: Project) -> None:
    """Refresh unless another is at it. Nobody is watching, so a failure becomes the last fault."""
    if _is_cancelled(project):
        return
    if sys.platform != "win32":
        os.nice(10)
    try:
        with suppress(Timeout), locks.of_checkout(project, _LOCK, 0):
            settings = config.load(project)
            # In a fresh clone, the hook could not know yet that the project switches this off.
            if settings["background_refresh"]:
                _stop_after(project, settings["refresh_time_limit"])
                refresh.refresh(project)
    except Exception as error:
        faults.record(project, _NAME, error)
    if autosync.is_on():
        _sync(project)


def _sync(project: Project) -> None:
    """After the refresh and outside its lock, so that a slow remote never delays the index."""
    from knowledge_graph.core import remotes
    from knowledge_graph.sharing import syncing

    try:
        with suppress(remotes.Unreachable):
            syncing.sync()
    except Exception as error:
        faults.record(project, "automatic sync", error)


def cancel(project: Project) -> None:
    """End the refresh that is under way, which would otherwise bring purged data back."""
    with suppress(FileNotFoundError, Timeout):
        os.unlink(background.ticket(project))
        with locks.of_checkout(project, _LOCK, _CANCEL_SECONDS):
            pass


def _is_cancelled(project: Project) -> bool:
    was_started = background.INSIDE_VARIABLE in os.environ
    return was_started and not os.path.exists(background.ticket(project))


def _stop_after(project: Project, seconds: float) -> None:
    def watch() -> None:
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline and not _is_cancelled(project):
            time.sleep(min(_POLL_SECONDS, seconds))
        if not _is_cancelled(project):
            reason = f"stopped after {seconds:g} s; the next one carries on, or run `kg refresh`"
            faults.record(project, _NAME, TimeoutError(reason))
        os._exit(1)  # The index survives a kill, and git ends when its pipe closes.

    threading.Thread(target=watch, daemon=True).start()
