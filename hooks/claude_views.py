"""Which shell commands Claude Code counts as a Read, and so loads nodes for.

These are the forms that were seen to. Any other is taken not to: a rule that is given twice costs
less than one that is never given.
"""

import os

from knowledge_graph.runtime.commands import shell, shellwords

_SEARCH_OPTIONS = ("-n", "-i", "-A", "-B", "-C")
# For each program, its options less any number. `-` is `head -5`.
_OPTIONS = {
    "cat": ("-n",),
    "nl": (),
    "head": ("-", "-n", "--lines="),
    "tail": ("-", "-n"),
    "sed": ("-n",),
    "grep": _SEARCH_OPTIONS,
    "rg": _SEARCH_OPTIONS,
}


def counts_as_read(line: str, cwd: str, output: str) -> bool:
    """One file to each command, and nothing else going on."""
    if not output or any(mark in line.replace("&&", "") for mark in "&|(`<>$"):
        return False
    commands = [command for command in shellwords.split(line) if command.words]
    views = [command for command in commands if command.words[0] != "echo"]
    return all(_is_view(command, cwd, is_alone=len(commands) == 1) for command in views)


def _is_view(command: shellwords.Command, cwd: str, is_alone: bool) -> bool:
    name, *arguments = command.words
    options = {word.rstrip("0123456789") for word in arguments if word.startswith(("-", "+"))}
    if name not in _OPTIONS or not options.issubset(_OPTIONS[name]):
        return False
    if name == "sed" and not (options and any(map(_is_line_range, arguments))):
        return False
    if name in ("grep", "rg") and not is_alone:
        return False
    paths = [os.path.join(cwd, typed) for _, typed in shell.files_of(command)]
    return len(paths) == 1 and os.path.isfile(paths[0])


def _is_line_range(script: str) -> bool:
    return script.endswith("p") and script[:-1].replace(",", "").isdigit()
