"""Keeping nodes in step with `supersedes` links, since hosts load nodes by themselves."""

import sqlite3
import time
from collections.abc import Iterable
from dataclasses import replace

from knowledge_graph.catalog import rule_index
from knowledge_graph.entries.markup import SUPERSEDED
from knowledge_graph.entries.model import Entry
from knowledge_graph.graph.model import Link, moment_of


def out_of_step(db: sqlite3.Connection, said: Iterable[Link]) -> list[Entry]:
    """Our rules that are hidden and should show, or the reverse, each as it should be.

    A link with a last day hides nothing: no command might run on that day to bring the rule back.
    """
    now = moment_of(time.time())
    lasting = (e for e in said if e.type == "supersedes" and not e.valid_until and e.holds_at(now))
    successors = {link.target: link.source for link in sorted(lasting)}
    return [
        _marked(rule, successors.get(rule.id, ""))
        for rule in rule_index.select(db, "status = 'admitted' AND origin != 'prose'")
        if rule.meta.get(SUPERSEDED) != successors.get(rule.id)
    ]


def _marked(rule: Entry, successor: str) -> Entry:
    meta = {key: value for key, value in rule.meta.items() if key != SUPERSEDED}
    return replace(rule, meta=meta | ({SUPERSEDED: successor} if successor else {}))
