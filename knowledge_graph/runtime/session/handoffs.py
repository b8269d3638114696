"""Saved handoffs: one small JSON file a session, in the user's data folder."""

from __future__ import annotations

import os
import time

from knowledge_graph.runtime import formats, jsonio, localfiles, userdata

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeGuard

    from knowledge_graph.runtime.project import Project
    from knowledge_graph.runtime.session.records import Handoff

FOLDER = "handoffs"
VERSION = 1
KEPT_SECONDS = 14 * 86_400
KEPT_COUNT = 50
POINTER_SECONDS = 48 * 3_600
POINTER_BYTES = 600

_TEXTS = ("id", "session", "host", "branch", "head", "state", "goal", "reply", "note")
_LISTS = ("requests", "files", "uncommitted", "todo", "failed")
_FIELDS = {"version": int, "time": int} | dict.fromkeys(_TEXTS, str) | dict.fromkeys(_LISTS, list)


def save(project: Project, handoff: Handoff) -> None:
    """Replace the handoff with this id, and drop those that are too old or too many."""
    folder = userdata.make_project_folder(project, FOLDER)
    path = path_of(project, handoff["id"])
    formats.refuse_newer(localfiles.read_json(path), VERSION, path)
    localfiles.replace(path, jsonio.dumps(handoff))
    wanted = {path_of(project, each["id"]) for each in saved(project)}
    for name in os.listdir(folder):
        path = os.path.join(folder, name)
        is_spare = name.endswith(".json") and path not in wanted
        if is_spare and not formats.is_newer(localfiles.read_json(path), VERSION):
            delete(project, name.removesuffix(".json"))


def delete(project: Project, handoff_id: str) -> None:
    try:
        os.unlink(path_of(project, handoff_id))
    except FileNotFoundError:
        pass


def saved(project: Project, within: float = KEPT_SECONDS) -> list[Handoff]:
    """The handoffs of the last `within` seconds, newest first."""
    folder = os.path.join(userdata.project_folder(project), FOLDER)
    if not os.path.isdir(folder):
        return []
    found = []
    for name in os.listdir(folder):
        handoff = localfiles.read_json(os.path.join(folder, name))
        if _is_whole(handoff) and name == f"{handoff['id']}.json":
            found.append(handoff)
    found = [each for each in found if time.time() - each["time"] / 1000 < within]
    return sorted(found, key=lambda handoff: -handoff["time"])[:KEPT_COUNT]


def latest(project: Project, within: float = KEPT_SECONDS) -> Handoff | None:
    """The newest handoff of this checkout's branch, or else the newest of any."""
    found = saved(project, within)
    if not found:
        return None
    branch = current_branch(project)
    newest = next((each for each in found if each["branch"] == branch), found[0])
    # A quick question must not take the place of the work that was left open just before it.
    beside = (each for each in found if each["branch"] == newest["branch"])
    work = next((each for each in beside if not _is_question(each)), newest)
    is_recent = newest["time"] - work["time"] < POINTER_SECONDS * 1000
    return work if is_recent and (work["note"] or work["state"] != "clean") else newest


def _is_question(handoff: Handoff) -> bool:
    has_work = handoff["note"] or handoff["files"] or handoff["todo"] or handoff["failed"]
    return len(handoff["requests"]) <= 1 and not has_work


def pointer(project: Project, session: str = "") -> str:
    """What a session is told of a recent handoff; nothing if that is its own."""
    handoff = latest(project, POINTER_SECONDS)
    if not handoff or (session and handoff["session"] == session):
        return ""
    where = f" on {_cut(handoff['branch'], 80)}" if handoff["branch"] else ""
    about = f"A handoff{where}, saved {age(handoff)} ({handoff['state']})"
    advice = (
        f"Only if the user continues that work, read it: `kg handoff show {handoff['id']}` "
        "or the kg_handoff tool."
    )
    room = POINTER_BYTES - len(f'{about}: "". {advice}'.encode())
    goal = _cut(" ".join(handoff["goal"].split()), min(room, 200))
    return f'{about}: "{goal}". {advice}' if goal else f"{about}. {advice}"


def age(handoff: Handoff) -> str:
    minutes = max(0, int(time.time() - handoff["time"] / 1000) // 60)
    if minutes < 120:
        return f"{minutes} min ago" if minutes else "just now"
    return f"{minutes // 60} hours ago" if minutes < 2880 else f"{minutes // 1440} days ago"


def current_branch(project: Project) -> str:
    """The branch checked out, or nothing. Read from git's files, which is quicker than asking."""
    if not (folder := project.git_folder()):
        return ""
    head = localfiles.read(os.path.join(folder, "HEAD")).decode("utf-8", "replace")
    branch = head.partition("ref: refs/heads/")[2].strip()
    if branch == ".invalid":  # The references are in a reftable.
        from knowledge_graph.runtime import git

        return git.ask(project.root, "branch", "--show-current", timeout=1)
    return branch


def path_of(project: Project, handoff_id: str) -> str:
    return os.path.join(userdata.project_folder(project), FOLDER, f"{handoff_id}.json")


def _is_whole(handoff: Any) -> TypeGuard[Handoff]:
    typed = all(isinstance(handoff.get(key), kind) for key, kind in _FIELDS.items())
    return typed and handoff["version"] == VERSION


def _cut(text: str, size: int) -> str:
    data = text.encode("utf-8", "replace")
    return data.decode() if len(data) <= size else data[: size - 3].decode("utf-8", "ignore") + "…"
