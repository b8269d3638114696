"""Deciding that a refresh is due, and starting one that the caller does not wait for."""

from __future__ import annotations

import os
import sys
import time

from knowledge_graph.runtime import events, localfiles, settings, userdata
from knowledge_graph.runtime.knowledge import notes
from knowledge_graph.runtime.upkeep import autosync

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from knowledge_graph.runtime.project import Project

# Set for the refresh and all that it starts. A hook that finds it does nothing.
INSIDE_VARIABLE = "KG_INSIDE_REFRESH"

_STARTED_FILE = "refresh-started"
_REST_SECONDS = 20


def is_behind(project: Project) -> bool:
    """Whether the index is missing, or its `inputs` changed since the last refresh.

    Also when the log is full or an automatic sync is due, since the refresh sees to both.
    """
    last = localfiles.read(project.refreshed_path)
    is_outdated = not localfiles.size(project.index_path) or last != inputs(project).encode()
    return is_outdated or events.is_full(project) or autosync.is_due()


def inputs(project: Project) -> str:
    """A value that changes with HEAD, settings, notes, skills and a move. It starts no git."""
    watched = [project.path(settings.CONFIG_FILE), *head_files(project), *userdata.skill_folders()]
    stamps = map(localfiles.stamp, watched)
    return " ".join([*stamps, notes.inputs(project), ascii(project.root)])


def note_refreshed(project: Project, seen: str) -> None:
    """Record that a refresh which began at `inputs` value `seen` has finished."""
    project.make_checkout_folder()
    localfiles.replace(project.refreshed_path, seen)


def repair(project: Project) -> None:
    """For a hook that could not read the index. Never raises: it has a fault to report already."""
    try:
        project.make_checkout_folder()  # Refuses a link that leads elsewhere.
        project.forget_refresh()
        start(project)
    except (OSError, ValueError):
        pass


def is_allowed(project: Project) -> bool:
    return not project.is_paused() and bool(settings.current(project)["background_refresh"])


def start(project: Project, rest: float = _REST_SECONDS) -> bool:
    """Start a detached refresh, unless that is switched off or one was started a moment ago."""
    if not is_allowed(project):
        return False
    project.make_checkout_folder()
    started = ticket(project)
    if os.path.exists(started) and abs(time.time() - os.path.getmtime(started)) < rest:
        return False
    localfiles.replace(started, "")

    import subprocess

    # -P keeps a `knowledge_graph` folder in the user's repository from being imported.
    command = [sys.executable, "-E", "-P", "-X", "utf8", "-m", "knowledge_graph"]
    subprocess.Popen(
        [*command, "refresh", "--background", "--project", project.root],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env={**os.environ, INSIDE_VARIABLE: "1"},
        **_detached(),
    )
    return True


def ticket(project: Project) -> str:
    """The file that `start` leaves. The refresh that it started ends when this is deleted."""
    return os.path.join(project.checkout_data, _STARTED_FILE)


def _detached() -> dict[str, Any]:
    if sys.platform == "win32":
        import subprocess

        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        return {"creationflags": flags | subprocess.BELOW_NORMAL_PRIORITY_CLASS}
    return {"start_new_session": True}


def head_files(project: Project) -> list[str]:
    """The files of which git rewrites at least one when HEAD moves."""
    if not (own := project.git_folder()):
        return []
    common = os.path.join(own, _line(os.path.join(own, "commondir")))
    head = os.path.join(own, "HEAD")
    branch = _line(head).removeprefix("ref: ")
    return [head, *(os.path.join(common, name) for name in (branch, "reftable/tables.list"))]


def _line(path: str) -> str:
    return os.fsdecode(localfiles.read(path, last=4096)).strip() if os.path.isfile(path) else ""
