"""The rule that the user has just had to say again."""

from __future__ import annotations

from knowledge_graph.runtime import lookup
from knowledge_graph.runtime.knowledge import rules
from knowledge_graph.runtime.search import terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection

    from knowledge_graph.runtime.project import Project

_READ_TERMS = 12
_COMPARED = 20


def find(project: Project, db: Connection, sentence: str) -> rules.Rule | None:
    words = list(dict.fromkeys(map(terms.root, terms.split(sentence))))[:_READ_TERMS]
    if not words or not lookup.has_part(db, rules.PART_NAME):
        return None
    shared = " + ".join(["(text LIKE ?)"] * len(words))
    rows = db.execute(
        f"SELECT id, text, section, {shared} AS shared FROM entries"
        " WHERE status = 'admitted' AND shared >= ? ORDER BY shared DESC, length(text) LIMIT ?",
        (*(f"%{word}%" for word in words), 1 if len(words) <= 4 else 2, _COMPARED),
    ).fetchall()
    if not rows:
        return None
    from knowledge_graph.runtime.knowledge import stances  # It compiles expressions.

    said = stances.of(sentence)
    scores = {
        rule_id: stances.repetition(said, stances.of(text, section == "prohibition"))
        for rule_id, text, section, _ in rows
    }
    best_first = sorted(filter(scores.get, scores), key=lambda rule_id: -scores[rule_id])
    return next(iter(rules.with_ids(project, db, best_first)), None)
