"""What kind of install a project gets: for which hosts, and whether teammates see it."""

import os
import shutil
from collections.abc import Iterable

from knowledge_graph.core.errors import UserError
from knowledge_graph.installer import codex_trust, local, originals, rewriting, wiring
from knowledge_graph.installer.wiring import HOSTS, Setup
from knowledge_graph.runtime.project import LAUNCHER, Project

_DEFAULT_HOSTS = {"claude", "codex"}
_SIGNS_OF_CODEX = (".codex", ".agents", "AGENTS.override.md")
_SIGNS_OF_USE = {"cursor": (".cursor", ".cursorrules"), "opencode": (".opencode", *wiring.OPENCODE)}


def chosen(project: Project, hosts: Iterable[str] = (), is_local: bool | None = None) -> Setup:
    """What is asked for, on top of what the project has. With nothing asked, an upgrade."""
    present = _installed_hosts(project)
    asked = set(hosts) or originals.load(project).hosts
    # Without a default host, whoever installed first made a choice, and a clone follows it.
    if not asked and (not present or present >= _DEFAULT_HOSTS):
        asked = _DEFAULT_HOSTS | _hosts_in_use(project)
    is_local = local.is_on(project) if is_local is None else is_local
    wanted = tuple(host for host in HOSTS if host in asked | present)
    return Setup(wanted, is_local)


def to_offer(project: Project) -> list[str]:
    """The hosts to suggest at a first install that would otherwise wire Codex for nobody."""
    if _installed_hosts(project) or originals.load(project).hosts:
        return []
    has_signs = any(os.path.exists(project.path(name)) for name in _SIGNS_OF_CODEX)
    if has_signs or codex_trust.is_used() or shutil.which("codex"):
        return []
    return ["claude", *sorted(_hosts_in_use(project))]


def everything(project: Project) -> Setup:
    """All that an install can have put in this project."""
    return Setup(tuple(HOSTS), local.is_on(project))


def _hosts_in_use(project: Project) -> set[str]:
    names = set(os.listdir(project.root))
    return {host for host, signs in _SIGNS_OF_USE.items() if names.intersection(signs)}


def _installed_hosts(project: Project) -> set[str]:
    return {
        host
        for host, targets in HOSTS.items()
        for target in targets(project, Setup())
        if not wiring.is_skill(target.path) and names_launcher(project, target.path)
    }


def names_launcher(project: Project, path: str) -> bool:
    try:
        return LAUNCHER in rewriting.text_of(project, path)
    except UserError:  # Planning reports it, if that host is wanted.
        return False
