"""Holding a shell command against the checks on commands and on protected paths."""

from knowledge_graph.runtime.commands import shell
from knowledge_graph.runtime.guard import breaches
from knowledge_graph.runtime.guard.checks import Check

from .context import Context


def judge(context: Context, in_force: list[Check]) -> None:
    facts, project = context.facts, context.project
    commands = shell.commands(facts.command)
    found = []
    for check in in_force:
        if words := breaches.command_run(project, check, commands, facts.cwd):
            found.append((check, "", f"`{words}`"))
    if protecting := [check for check in in_force if "protect" in check.meta]:
        for path, is_removed in breaches.changed_by(facts.command, facts.cwd):
            if place := context.locate(path):
                found += _protected(context, protecting, place[1], is_removed)
    if found:
        from . import verdicts

        verdicts.give(context, [verdicts.Breach(project, *each) for each in found])


def _protected(
    context: Context, protecting: list[Check], path: str, is_removed: bool
) -> list[tuple[Check, str, str]]:
    found = []
    for check in protecting:
        is_hit = check.matching("protect", [path])
        if is_hit or (is_removed and breaches.protected_below(context.project, check, path)):
            found.append((check, path, f"{'Removing' if is_removed else 'Writing to'} {path}"))
    return found
