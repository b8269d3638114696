"""The files that a shell command turned out to read and write."""

import os
import time

from knowledge_graph.runtime import events
from knowledge_graph.runtime.commands import mentions, shell

from .context import Context

_SLACK_SECONDS = 1
_MAX_MATCHES = 100


def find(context: Context) -> list[tuple[str, str]]:
    """An event's kind and an absolute path for each."""
    facts = context.facts
    began = start_time(context)
    found = [
        (access.kind, path)
        for access in shell.accesses(facts.command)
        for path in _existing(access, facts.cwd)
        # A command that failed may have stopped before it came to this write.
        if access.kind == events.READ or not facts.failures or os.path.getmtime(path) > began
    ]
    if facts.output and not found and ("grep " in facts.command or "rg " in facts.command):
        from . import searches

        folder = next(filter(os.path.isdir, folders(facts.command, facts.cwd)), facts.cwd)
        found = [(events.READ, path) for path in searches.matched_files(facts.output, folder)]
    # A formatter or an inline script shows what it wrote only by the file's time.
    known = {path for _, path in found}
    named = mentions.named_files(facts.command, folders(facts.command, facts.cwd))
    changed = [path for path in named if path not in known and os.path.getmtime(path) > began]
    return found + [(events.EDITED, path) for path in changed]


def start_time(context: Context) -> float:
    """A file saved after this is the command's work. Ask before its events are logged."""
    return max(time.time() - context.facts.seconds - _SLACK_SECONDS, context.tally.last_time())


def folders(command: str, cwd: str) -> list[str]:
    """Where the command's relative paths may start. `cwd` may be from before its `cd`, or after."""
    entered = [folder for folder, _ in shell.commands(command)] if "cd " in command else []
    return list(dict.fromkeys([*(os.path.join(cwd, f) for f in reversed(entered) if f), cwd]))


def _existing(access: shell.Access, cwd: str) -> list[str]:
    for folder in (os.path.join(cwd, access.folder), cwd):
        path = os.path.normpath(os.path.join(folder, os.path.expanduser(access.typed)))
        if os.path.isfile(path):
            return [path]
        if matches := _matches(*os.path.split(path)):
            return matches
    return []


def _matches(folder: str, pattern: str) -> list[str]:
    """Expands one `*` in a file's name, the common case, since `glob` would import `re`."""
    start, star, end = pattern.partition("*")
    if not star or not os.path.isdir(folder):
        return []
    names = sorted(n for n in os.listdir(folder) if n.startswith(start) and n.endswith(end))
    paths = [os.path.join(folder, name) for name in names if not name.startswith(".")]
    return list(filter(os.path.isfile, paths[:_MAX_MATCHES]))
