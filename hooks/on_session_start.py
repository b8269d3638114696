"""A session starts, or goes on after a compaction: give the brief, and catch the index up."""

import zlib

from knowledge_graph.runtime import agentstate, lookup
from knowledge_graph.runtime.guard import checks, wired
from knowledge_graph.runtime.knowledge import rules
from knowledge_graph.runtime.session import brief
from knowledge_graph.runtime.text import sections
from knowledge_graph.runtime.upkeep import background, interpreter

from . import local_rules, root_rules, rule_lists
from .context import Context


def handle(context: Context) -> None:
    if problem := interpreter.problem():
        context.notices.append(problem)
    project = context.project
    if checks.in_force(project) and wired.is_outdated(project, context.facts.hook_files):
        context.notices.append(f"{sections.MARKER} {wired.ADVICE}")
    try:
        _give_brief(context)
        root_rules.give(context)
        local_rules.give(context)
    finally:
        # Also when the index was too damaged to read, since a refresh is what repairs it.
        if background.is_behind(context.project):
            background.start(context.project)
    agentstate.remove_old(context.project)


def _give_brief(context: Context) -> None:
    gather = brief.on_resuming if context.facts.is_resumed else brief.gather
    parts = gather(context.project, context.facts.session)
    if context.facts.after_compaction:
        delivered = context.seen.values("rule")
        context.seen.clear()
        parts.insert(0, _restored(context, delivered))
    # A resumed session still has the sections that it was given.
    by_key: dict[tuple[str, ...], sections.Section] = {
        ("brief", str(zlib.crc32(repr((part.title, part.lines)).encode()))): part
        for part in parts
        if part.lines
    }
    if new := context.seen.claim(list(by_key)):
        rule_lists.say(context, [by_key[key] for key in by_key if key in new], brief.BUDGET)


def _restored(context: Context, ids: list[str]) -> sections.Section:
    db = lookup.open_index(context.project) if ids else None
    found = rules.with_ids(context.project, db, ids) if db else []
    return rule_lists.RuleList("Rules given before the compaction, still in force:", found, 5)
