"""Checking an install from end to end, with a remedy for each fault."""

import json
import os
import shutil
import sqlite3
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from knowledge_graph.core import config, index
from knowledge_graph.core.changes import Change
from knowledge_graph.core.errors import UserError
from knowledge_graph.core.files import read_text
from knowledge_graph.entries import candidates, nodes
from knowledge_graph.installer import (
    codex_trust,
    install,
    machine,
    probes,
    requirements,
    rewriting,
    setups,
    trust,
    wiring,
)
from knowledge_graph.runtime import faults, formats, git, localfiles, userdata
from knowledge_graph.runtime.guard import solutions
from knowledge_graph.runtime.knowledge import rules
from knowledge_graph.runtime.project import LAUNCHER, Project
from knowledge_graph.runtime.session import handoffs

_REINSTALL = "Run install.py again, or `kg install` from an installation that works."
_UPGRADE = "Run the install.py of the newest release."
_RECENT_SECONDS = 24 * 3600


@dataclass(frozen=True)
class Check:
    """A fault keeps something from working; a note is only worth knowing."""

    name: str
    status: Literal["ok", "note", "fault"]
    detail: str
    remedy: str = ""


def examine(project: Project) -> list[Check]:
    parts = (_requirements, _configuration, _wiring, _claude_switches, _codex_trust, _trust)
    parts_of_data = (_local_data, _newer_files, _encodings, _history, _last_fault)
    found: list[Check] = []
    for part in (*parts, _running, *parts_of_data):
        try:
            found += part(project)
        except formats.NewerFormatError as error:
            found.append(Check("version", "fault", str(error), _UPGRADE))
        except UserError as error:  # Most checks need the settings, and one report will do.
            if not any(str(error) in check.detail for check in found):
                found.append(Check("files", "fault", str(error), "Fix that and run this again."))
    return list(dict.fromkeys(found))


def _requirements(project: Project) -> Iterator[Check]:
    try:
        requirements.check_sqlite()
    except UserError as error:
        yield _explained("sqlite", "fault", str(error))
    try:
        requirements.check_ownership(project)
        requirements.check_git(project)
    except UserError as error:
        yield _explained("git", "fault", str(error))


def _explained(name: str, status: Literal["note", "fault"], message: str) -> Check:
    """From a message whose last sentence is the remedy."""
    detail, _, remedy = message.rpartition(". ")
    return Check(name, status, detail, remedy)


def _wiring(project: Project) -> Iterator[Check]:
    try:
        pending = install.plan_install(project)
    except UserError as error:
        yield Check("files", "fault", str(error), "Fix that, then run `kg install`.")
        return
    if not os.path.exists(project.path(LAUNCHER)):
        yield Check("files", "fault", f"not installed in {project.root}", "Run `kg install`.")
    elif pending:
        is_minor = all(map(_still_works, pending))
        detail = f"missing or out of date: {', '.join(change.path for change in pending)}"
        yield Check("files", "note" if is_minor else "fault", detail, "Run `kg install`.")
    else:
        yield Check("files", "ok", "hooks, server, skill and launcher are current")
    if ignored := install.ignored_by_git(project):
        remedy = "To share the setup with teammates, add them with `git add -f`."
        yield Check("files", "note", f"git ignores {', '.join(ignored)}", remedy)
    if left_out := install.left_out(project):
        detail = f"a local install leaves out {', '.join(left_out)}, which git tracks"
        yield Check("files", "note", detail, "Run `kg install --shared` to add to them.")


def _still_works(change: Change) -> bool:
    """A fresh clone lacks the local settings, and a new root node dates the guide and fallback."""
    changed = [line for line in change.diff.splitlines()[2:] if line.startswith(("+", "-"))]
    is_fallback = bool(changed) and all("project_doc_fallback" in line for line in changed)
    return change.path == wiring.LOCAL_SETTINGS or wiring.is_guide(change.path) or is_fallback


def _codex_trust(project: Project) -> Iterator[Check]:
    """Only notes: the project may be set up for Codex for a teammate's sake."""
    if not codex_trust.is_used() or not setups.names_launcher(project, wiring.CODEX_HOOKS):
        return
    if not codex_trust.trusts(project):
        detail = "does not trust this project yet, so it loads neither our server nor our hooks"
        remedy = "Start `codex` here, trust the folder, and approve the hooks that it then lists."
        yield Check("codex", "note", detail, remedy)
    elif waiting := codex_trust.unreviewed(project):
        detail = f"skips these hooks until you review them: {', '.join(waiting)}"
        yield Check("codex", "note", detail, "Start `codex` here and approve them, or use /hooks.")
    else:
        yield Check("codex", "ok", "the project is trusted and our hooks were reviewed")


def _trust(project: Project) -> Iterator[Check]:
    """Only notes, as for Codex."""
    for host in setups.chosen(project).hosts:
        for step in trust.steps(project, host):
            yield Check(host, "note" if step.remedy else "ok", step.detail, step.remedy)


def _claude_switches(project: Project) -> Iterator[Check]:
    """Settings with which Claude Code skips us without a word. The nearest file decides."""
    if "claude" not in setups.chosen(project).hosts:
        return
    users = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude", "settings.json")
    paths = [project.path(wiring.LOCAL_SETTINGS), project.path(wiring.SETTINGS), str(users)]
    settings = {path: _settings(path) for path in paths}
    deciding = next((path for path in paths if "disableAllHooks" in settings[path]), None)
    if deciding and settings[deciding]["disableAllHooks"]:
        remedy = f'Remove "disableAllHooks" from {deciding}.'
        yield Check("hook", "fault", "Claude Code has all hooks switched off", remedy)
    for path in paths:
        declined = settings[path].get("disabledMcpjsonServers")
        if isinstance(declined, list) and wiring.SERVER in declined:
            remedy = f'Remove "{wiring.SERVER}" from "disabledMcpjsonServers" in {path}.'
            yield Check("server", "fault", "was declined in Claude Code", remedy)


def _settings(path: str) -> dict[str, Any]:
    try:
        settings = json.loads(read_text(path).readable)
    except (UserError, ValueError, RecursionError):
        return {}
    return settings if isinstance(settings, dict) else {}


def _running(project: Project) -> Iterator[Check]:
    if project.is_paused():
        yield Check("pause", "note", "paused: nothing is logged or delivered", "Run `kg resume`.")
    # A launcher that is not the one we ship is a stranger's script, which we do not run.
    if not _launcher_is_ours(project):
        return
    found = machine.pointed_at()
    if not (found and all(map(os.path.isfile, found))) and not shutil.which("knowledge-graph"):
        detail = f"{machine.pointer_file()} leads to no installation"
        yield Check("launcher", "fault", detail, "Run `kg install`.")
        return
    if found and found != machine.this_installation():
        remedy = "Run `kg install` to make them use this one."
        yield Check("launcher", "note", f"agents use another installation, {found[0]}", remedy)
    if not project.is_paused():
        yield from _probed(project)


def _launcher_is_ours(project: Project) -> bool:
    try:
        data = rewriting.current(project, LAUNCHER)
    except UserError:
        return False
    return rewriting.with_ours(wiring.launcher(), None) == data


def _probed(project: Project) -> Iterator[Check]:
    for host in setups.chosen(project).hosts:
        try:
            probes.fire_hook(project, host)
            yield Check("hook", "ok", f"{host}: a test event was answered")
        except UserError as error:
            yield Check("hook", "fault", f"{host}: {error}", _REINSTALL)
    try:
        yield Check("server", "ok", f"handshake done, {len(probes.server_tools(project))} tools")
    except UserError as error:
        yield Check("server", "fault", str(error), _REINSTALL)


def _configuration(project: Project) -> Iterator[Check]:
    try:
        config.load(project)
    except UserError as error:
        yield Check("config", "fault", str(error), "Correct it, or delete it to use the defaults.")


def _local_data(project: Project) -> Iterator[Check]:
    if not os.path.lexists(project.data):
        return
    try:
        with index.current(project):
            yield Check("data", "ok", "the index opens")
    except OSError as error:
        yield Check("data", "fault", str(error), f"Make {project.data} a folder you can write.")
    except sqlite3.Error as error:
        remedy = f"Make sure you can write {project.data}, then run `kg refresh`."
        yield Check("data", "fault", f"the index cannot be used ({error})", remedy)


def _newer_files(project: Project) -> Iterator[Check]:
    """Those that listings pass over, as one must not hide the others."""
    for folder, version in (
        (Path(project.data, rules.CANDIDATES_FOLDER), candidates.VERSION),
        (Path(project.data, solutions.FOLDER), solutions.VERSION),
        (Path(userdata.project_folder(project), handoffs.FOLDER), handoffs.VERSION),
    ):
        paths = map(str, sorted(folder.glob("*.json")))
        if newer := [p for p in paths if formats.is_newer(localfiles.read_json(p), version)]:
            yield Check("version", "fault", str(formats.NewerFormatError(newer[0])), _UPGRADE)


def _encodings(project: Project) -> Iterator[Check]:
    for problem in nodes.misencoded(project, nodes.paths(project)):
        yield _explained("encoding", "note", problem)


def _history(project: Project) -> Iterator[Check]:
    if not git.head(project.root):
        detail = "no commits can be read, so there is no history to learn from"
        yield Check("git", "note", detail, "Check that `git log` works here.")
    elif git.is_shallow(project.root):
        detail = "a shallow clone has little history to learn from"
        yield Check("git", "note", detail, "Run `git fetch --unshallow`.")
    if git.is_partial(project.root):
        yield Check("git", "note", git.PARTIAL, git.PARTIAL_REMEDY)


def _last_fault(project: Project) -> Iterator[Check]:
    fault = faults.last(project)
    if fault and time.time() - fault["t"] < _RECENT_SECONDS:
        detail = f"{fault['where']} failed within the last day: {fault['error']} ({fault['at']})"
        remedy = "If it recurs after an upgrade and `kg refresh`, report it with that line."
        yield Check("fault", "note", detail, remedy)
