"""Pointing at the one node, note or skill that a prompt clearly matches."""

from __future__ import annotations

import os

from knowledge_graph.runtime import events, lookup
from knowledge_graph.runtime.search import terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection

    from knowledge_graph.runtime.search.retrieval import Hit

    from .context import Context

MAX_BYTES = 600

# What follows is pasted, or detail; and every further term costs time.
_READ_CHARS = 600
_READ_TERMS = 16
_QUOTED_TOKENS = 90


def offer(context: Context) -> None:
    opening = context.facts.prompt.partition("```")[0][:_READ_CHARS]
    words = list(dict.fromkeys(terms.split(opening)))[:_READ_TERMS]
    db = terms.names_subject(words) and lookup.open_index(context.project)
    if not db or not lookup.has_part(db, "documents"):
        return
    from knowledge_graph.runtime.knowledge import notes, rules
    from knowledge_graph.runtime.search import hints

    personal = notes.open_personal()
    stores = [db, personal] if personal else [db]
    hit = hints.clear_match(stores, " ".join(words), rules.retired_ids(context.project))
    is_new = (
        hit and ("node", hit.path) not in context.seen and ("hint", hit.path) not in context.seen
    )
    if hit and is_new and _is_worth_opening(context, db, hit):
        _say(context, db, hit, notes.digests(stores, hit.path) if hit.kind == "note" else {})


def log_skill_use(context: Context) -> None:
    """A skill is opened by a tool of its own, or from outside the project, so no read is logged."""
    for path in context.seen.values("hint"):
        folder = os.path.basename(os.path.dirname(path))
        read_outside = os.path.isabs(path) and f"{folder}/SKILL.md" in context.facts.command
        if folder == context.facts.skill or read_outside:
            context.log([context.event(events.OPENED, path)])


def _is_worth_opening(context: Context, db: Connection, hit: Hit) -> bool:
    """A mined rule is about certain files, not its module, and comes when those are touched."""
    from knowledge_graph.runtime.knowledge import rules

    exists = os.path.isfile(os.path.join(context.project.root, hit.path))
    return exists and not (hit.kind == "node" and rules.are_all_mined(db, hit.path))


def _say(context: Context, db: Connection, hit: Hit, notes: dict[str, str]) -> None:
    from knowledge_graph.runtime.knowledge import rules
    from knowledge_graph.runtime.text import sections, tokens

    quoted = []
    if "skill" in hit.data:
        text = (
            f"The skill `{tokens.shorten(hit.data['skill'], 20)}` may fit this request: {hit.path}"
        )
    elif hit.kind == "node":
        text = f"This request seems to concern the rules in {hit.path}."
        if terms.names_subject(hit.words.close_terms):
            quoted = [r for r in rules.with_ids(context.project, db, [hit.ref]) if context.lacks(r)]
    else:
        text = f'The note "{tokens.shorten(hit.title, 30)}" may bear on this request: {hit.path}'
    room = MAX_BYTES - len(f"{sections.MARKER} {text}".encode())
    if room < 0 or not context.seen.claim([("hint", hit.path)]):
        return
    for rule in quoted[:1]:
        said = tokens.shorten(hit.text, _QUOTED_TOKENS)
        line = f" Line {rule.line}: {said}"
        if len(line.encode()) <= room:
            context.say(text + line, [rule], hit.path)
            return
    context.say(text, (), hit.path, notes)
