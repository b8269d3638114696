"""What kind of install a project gets: for which hosts, and whether teammates see it."""

import os
import shutil
from collections.abc import Iterable

from knowledge_graph.core.errors import UserError
from knowledge_graph.installer import codex_trust, local, originals, rewriting, wiring
from knowledge_graph.installer.wiring import HOSTS, Setup
from knowledge_graph.runtime import hosts as descriptions
from knowledge_graph.runtime.project import LAUNCHER, Project

_DEFAULT_HOSTS = {"claude", "codex"}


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
    if "codex" in _hosts_in_use(project) or codex_trust.is_used() or shutil.which("codex"):
        return []
    return ["claude", *sorted(_hosts_in_use(project))]


def everything(project: Project) -> Setup:
    """All that an install can have put in this project."""
    return Setup(tuple(HOSTS), local.is_on(project))


def _hosts_in_use(project: Project) -> set[str]:
    return {
        name
        for name, host in descriptions.HOSTS.items()
        if any(os.path.exists(project.path(sign)) for sign in host.signs)
    }


def _installed_hosts(project: Project) -> set[str]:
    """Known by files of their own. The servers' file that two of them read counts for one."""
    shared = descriptions.Claude.server_file
    found = set()
    for host, targets in HOSTS.items():
        own = [each.path for each in targets(project, Setup()) if not wiring.is_skill(each.path)]
        if any(names_launcher(project, path) for path in own if path != shared):
            found.add(host)
    if "copilot" not in found and names_launcher(project, shared):
        found.add("claude")
    return found


def names_launcher(project: Project, path: str) -> bool:
    try:
        return LAUNCHER in rewriting.text_of(project, path)
    except UserError:  # Planning reports it, if that host is wanted.
        return False
