"""A shell command is about to run. In a project with no check, this leaves at once."""

import os

from knowledge_graph.runtime.guard import checks
from knowledge_graph.runtime.project import below

from .context import Context

_MOST_WORDS = 100


def handle(context: Context) -> None:
    if context.facts.command and (in_force := checks.in_force(context.project, _folders(context))):
        from . import command_checks

        command_checks.judge(context, in_force)


def _folders(context: Context) -> list[str]:
    """Those that the command starts in or names, as their nodes may just have gained a check."""
    starts = [os.path.realpath(context.facts.cwd)]
    found = set(starts)
    words = context.facts.command.split(None, _MOST_WORDS)[:_MOST_WORDS]
    for before, word in zip(["", *words], words, strict=False):
        path = os.path.normpath(os.path.join(starts[-1], word.strip("'\"();&|>")))
        folder = path if os.path.isdir(path) else os.path.dirname(path)
        found.add(folder)
        if before.lstrip("('\"") == "cd":
            starts.append(folder)
    return sorted(filter(None, (below(context.project.root, folder) for folder in found)))
