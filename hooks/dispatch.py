"""The one entry to all hooks, and the one place where their faults are caught."""

from __future__ import annotations

import os
import sys

from knowledge_graph.runtime import hosts, jsonio
from knowledge_graph.runtime.project import Project, find_project

from .context import Context

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .facts import Facts

# Each has an adapter module of its name. The first is the default.
HOSTS = tuple(hosts.HOSTS)
# Damage, and tables that are not the ones this release expects.
_INDEX_FAULTS = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")


def main(argv: list[str]) -> None:
    """Answer the payload on stdin. Always exits 0: a host reads 2 as "block"."""
    try:
        reply = respond(argv, sys.stdin.buffer.read())
        sys.stdout.buffer.write(reply.encode("utf-8", "replace"))
        sys.stdout.buffer.flush()
    finally:
        os._exit(0)  # Also saves the time that Python takes to tidy up.


def respond(argv: list[str], stdin: bytes) -> str:
    """What to print. Whatever was said before a fault is still delivered."""
    project = find_project()
    # The variable is `background.INSIDE_VARIABLE`, spelled out to save an import.
    if "KG_INSIDE_REFRESH" in os.environ or not os.path.isdir(project.root):
        return ""
    if project.is_paused():
        project.shield_data()  # Release 0.1.0 left its pause open to `git clean`.
        return ""
    context = None
    try:
        facts = _facts(argv, stdin)
        if facts.moment:
            context = Context(project, facts)
            _module(f"on_{facts.moment}").handle(context)
            if facts.host.unheard:
                _module("unheard").pass_on(context)
    except Exception as error:
        _record(project, f"{context.facts.moment} hook" if context else "hook input", error)
    return context.reply() if context else ""


def _facts(argv: list[str], stdin: bytes) -> Facts:
    payload = jsonio.loads(stdin.decode("utf-8", "replace"))
    if not isinstance(payload, dict):
        raise ValueError("the payload is not a JSON object")
    host = next((word for word in argv if word in HOSTS), HOSTS[0])
    if argv[1:]:  # Copilot's payloads do not name their event, so its commands do.
        payload.setdefault("hook_event_name", argv[-1])
    facts: Facts = _module(host).Facts(payload)
    return facts


def _module(name: str) -> Any:
    """Only the module that is needed is loaded, and without the cost of `importlib`."""
    return __import__(f"{__package__}.{name}", fromlist=["_"])


def _record(project: Project, where: str, error: Exception) -> None:
    from knowledge_graph.runtime import faults

    faults.record(project, where, error)
    if getattr(error, "sqlite_errorname", "").startswith(_INDEX_FAULTS):
        from knowledge_graph.runtime.upkeep import background

        background.repair(project)
