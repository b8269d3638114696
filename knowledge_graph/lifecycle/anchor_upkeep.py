"""Writing to nodes that a rule still holds, or that its code has moved."""

from collections.abc import Sequence
from typing import TypedDict

from knowledge_graph.core.errors import UserError
from knowledge_graph.freshness import anchoring, choosing, states
from knowledge_graph.lifecycle import ledger
from knowledge_graph.lifecycle.ledger import Ledger
from knowledge_graph.runtime.project import Project


class Confirmed(TypedDict):
    rules: list[states.FreshnessJson]
    diff: str


def confirm(project: Project, ids: Sequence[str], places: Sequence[str] = ()) -> Confirmed:
    """Anchor rules to their code as it is now, or else to `places`: all of them, or none."""
    with ledger.opened(project) as book:
        given = [choosing.typed(book.code, each) for each in places]
        rules = []
        for entry_id in dict.fromkeys(ids):
            old = book.revisable(entry_id, "confirm")
            rules.append(rule := anchoring.confirmed(book.code, old, given))
            if rule != old:
                book.draft.replace(rule)
                book.record("confirmed", rule)
        diff = book.draft.diff()
        book.save()
        return {"rules": [states.of_rule(book.code, e).as_json() for e in rules], "diff": diff}


def follow_moves(book: Ledger) -> tuple[list[str], list[str]]:
    """The ids of the rules that now point at their moved code, and why any could not."""
    moved, skipped = [], []
    for old in states.our_rules(book.code):
        try:
            if (rule := anchoring.moved(book.code, old)) != old:
                book.draft.replace(rule)
                moved.append(rule.id)
        except UserError as error:
            skipped.append(f"{old.id}: {error}")
    return moved, skipped
