"""Installing into a project, and uninstalling from it."""

import os
import shutil
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from knowledge_graph.core import changes, config
from knowledge_graph.core.changes import Change
from knowledge_graph.core.errors import UserError
from knowledge_graph.entries import hazards
from knowledge_graph.installer import (
    local,
    machine,
    originals,
    pausing,
    requirements,
    rewriting,
    setups,
    shell_tool,
    wiring,
)
from knowledge_graph.installer.rewriting import with_ours, without_ours
from knowledge_graph.installer.wiring import Setup, Target
from knowledge_graph.runtime import git, localfiles
from knowledge_graph.runtime.knowledge.rules import INDEX_PATH
from knowledge_graph.runtime.project import LAUNCHER, ROOT_MODULE, Project, lineage, module_of
from knowledge_graph.sessions import switch


def plan_install(project: Project, setup: Setup | None = None) -> list[Change]:
    """What an install would change. Raises UserError, naming every file that is in the way."""
    _refuse_home(project)
    setup = setup or setups.chosen(project)
    if setup.is_local:
        _refuse_local_beside_shared(project)
        return _plan(project, _targets(project, setup), with_ours)
    outdated = [*shell_tool.removal(project), *local.unhiding(project)]
    planned = _plan(project, [*outdated, *_targets(project, setup)], with_ours)
    # Nothing may call a script before it is there, or after it is gone.
    return sorted(planned, key=lambda change: (change.after is None, change.path != LAUNCHER))


def install(
    project: Project, hosts: Sequence[str] = (), is_local: bool | None = None
) -> list[Change]:
    """Without `hosts` and `is_local`, a project keeps the setup that it has."""
    requirements.check_ownership(project)
    setup = setups.chosen(project, hosts, is_local)
    planned = plan_install(project, setup)
    config.load(project)  # The refresh that follows would stop at a bad setting.
    machine.link()
    project.make_data_folder()
    if setup.is_local or local.is_on(project):  # `info/exclude` may have just gained a line.
        planned = plan_install(project, setup)
    if shell_tool.left_events(project):
        shell_tool.adopt_events(project)
    if planned:
        record = _with_originals(project, setup, planned)
        if hosts or record.hosts:
            record.hosts = set(setup.hosts)
        originals.save(project, record)
        _apply(project, planned, record.folders)
    return planned


def was_installed_here(project: Project) -> bool:
    """By this user. A teammate's clone has our files too, but no record."""
    return os.path.exists(project.path(LAUNCHER)) and bool(originals.load(project).originals)


def plan_uninstall(project: Project) -> list[Change]:
    if shell_tool.is_installed(project) and not os.path.exists(project.path(LAUNCHER)):
        return []  # The block in AGENTS.md has our markers, but is that tool's.
    record = originals.load(project)

    def restored(target: Target, data: bytes | None) -> bytes | None:
        stripped = without_ours(target, data)
        if stripped == data:
            return data
        with suppress(UserError):  # An old version that does not parse is no original.
            original = _original(project, record, target)
            if original is not None and _round_trip(target, original) == stripped:
                return original
        return stripped

    # In reverse, so that the launcher goes only once nothing calls it.
    ours = {target.path for target in _targets(project, setups.chosen(project))}
    targets = [
        target
        for target in reversed(_targets(project, setups.everything(project)))
        # A broken file of a host that we never set up is no reason to stop.
        if target.path in ours or setups.names_launcher(project, target.path)
    ]
    planned = _plan(project, targets, restored)
    return planned + rewriting.node_index_removal(project)


def uninstall(project: Project, purge: bool = False) -> list[Change]:
    """Nodes and `.knowledge/` always stay. `purge` removes the local data as well."""
    from knowledge_graph.tasks import background_refresh  # It loads every part of the index.

    planned = plan_uninstall(project)
    background_refresh.cancel(project)
    _apply(project, planned, originals.load(project).folders)
    originals.forget(project)
    if not project.worktree:
        project.unshield_data()
    if purge:
        _remove_local_data(project)
    return planned


def ignored_by_git(project: Project) -> list[str]:
    """Files of ours that teammates need, but that the project's ignore rules keep from them."""
    setup = setups.chosen(project)
    shared = [target.path for target in wiring.targets(project, setup) if target.tracked]
    if setup.is_local:
        return []
    ignored = git.ask(project.root, "check-ignore", "--", *shared).splitlines()
    return [path for path in ignored if os.path.lexists(project.path(path))]


def packed_by_npm(project: Project) -> list[str]:
    """The local files that `npm pack` would take, as it does not read git's `info/exclude`."""
    if not hazards.npm_packs_everything(project):
        return []
    from pathspec import GitIgnoreSpec  # Slow to import.

    name = ".npmignore" if os.path.exists(project.path(".npmignore")) else ".gitignore"
    rules = GitIgnoreSpec.from_lines(localfiles.read_text(project.path(name)).splitlines())
    return [path for path in (wiring.LOCAL_SETTINGS, INDEX_PATH) if not rules.match_file(path)]


def left_out(project: Project) -> list[str]:
    """The hosts' files that a local install could not add to, because git tracks them."""
    setup = setups.chosen(project)
    wired = [each for host in setup.hosts for each in wiring.HOSTS[host](project, setup)]
    paths = local.tracked(project, wired) if setup.is_local else []
    needed = [path for path in paths if path != wiring.SETTINGS and not wiring.is_skill(path)]
    return [path for path in needed if not setups.names_launcher(project, path)]


def _targets(project: Project, setup: Setup) -> list[Target]:
    targets = wiring.targets(project, setup)
    return local.narrowed(project, targets) if setup.is_local else targets


def _refuse_home(project: Project) -> None:
    if Path.home().resolve().is_relative_to(project.root):
        raise UserError(
            f"{project.root} is your home folder or holds it, and settings there would apply to "
            "every project. Nothing was changed; name a project's folder."
        )


def _refuse_local_beside_shared(project: Project) -> None:
    if shell_tool.is_installed(project):
        raise UserError(
            "this project has the shell tool hilyfux/knowledge-graph, which --local cannot "
            "replace. Nothing was changed; install without --local."
        )
    is_uncommitted = not local.tracked(project, [wiring.launcher()]) and project.git_root
    if is_uncommitted and os.path.exists(project.path(LAUNCHER)) and not local.is_on(project):
        raise UserError(
            "a shared install is here, waiting to be committed. Nothing was changed; "
            "run `kg uninstall` first."
        )


def _plan(
    project: Project,
    targets: Iterable[Target],
    rewrite: Callable[[Target, bytes | None], bytes | None],
) -> list[Change]:
    """One change a file. A later target for the same file rewrites what the earlier one made."""
    found: dict[str, Change] = {}
    faults = {}
    for target in targets:
        try:
            if target.path not in found:
                data = rewriting.current(project, target.path, target.in_git_folder)
                found[target.path] = Change(target.path, data, data)
            change = found[target.path]
            change = found[target.path] = replace(change, after=rewrite(target, change.after))
            if change.after != change.before:
                changes.check_writable(project, change)
        except UserError as error:
            faults[target.path] = str(error)
    if faults:
        listed = "\n".join(faults.values())
        raise UserError(f"{listed} Nothing was changed; fix that and run this again.")
    return [change for change in found.values() if change.after != change.before]


def _apply(project: Project, planned: list[Change], users_folders: set[str]) -> None:
    try:
        changes.apply(project, planned)
    finally:
        for folder in sorted(_folders(planned) - users_folders, reverse=True):
            with suppress(OSError):  # Only an empty one goes.
                os.rmdir(project.path(folder))


def _with_originals(project: Project, setup: Setup, planned: list[Change]) -> originals.Record:
    record = originals.load(project)
    if not record.originals:
        record.folders = {each for each in _folders(planned) if _is_empty(project.path(each))}
    targets = {target.path: target for target in _targets(project, setup)}
    for change in planned:
        if target := targets.get(change.path):
            before = _without_shell_tool(project, change.path, change.before)
            if without_ours(target, before) == before:
                is_exact = _round_trip(target, before) == before
                record.originals[change.path] = None if is_exact else before
    return record


def _original(project: Project, record: originals.Record, target: Target) -> bytes | None:
    """The latest version of the file that we know of with nothing of ours in it."""
    if target.path in record.originals:
        versions: Iterable[bytes | None] = [record.originals[target.path]]
    else:
        committed = originals.committed(project, target.path)
        versions = (_without_shell_tool(project, target.path, data) for data in committed)
    return next((data for data in versions if without_ours(target, data) == data), None)


def _without_shell_tool(project: Project, path: str, data: bytes | None) -> bytes | None:
    """An uninstall must not bring back what calls that tool's scripts, which are gone."""
    target = next((each for each in shell_tool.removal(project) if each.path == path), None)
    return with_ours(target, data) if target else data


def _round_trip(target: Target, data: bytes | None) -> bytes | None:
    return without_ours(target, with_ours(target, data))


def _folders(planned: list[Change]) -> set[str]:
    paths = [INDEX_PATH, *(change.path for change in planned)] if planned else []
    return {folder for path in paths for folder in lineage(module_of(path))} - {ROOT_MODULE}


def _is_empty(folder: str) -> bool:
    return os.path.isdir(folder) and not os.listdir(folder)


def _remove_local_data(project: Project) -> None:
    # In a worktree this is its own part alone: the main checkout may still be using the rest.
    folder = project.checkout_data
    if not project.worktree:
        switch.erase(project)
        pausing.resume(project)
    if os.path.islink(project.data):
        os.unlink(project.data)
    elif os.path.isdir(folder):
        shutil.rmtree(folder)
