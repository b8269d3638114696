"""Writing down what git history proves, in as few files as will do."""

import re
from collections import Counter
from dataclasses import replace
from typing import NamedTuple, TypedDict

from knowledge_graph.catalog import rule_index
from knowledge_graph.core import index, tree
from knowledge_graph.core.errors import UserError
from knowledge_graph.entries import candidates
from knowledge_graph.entries.model import Entry, EntryJson
from knowledge_graph.lifecycle import ledger
from knowledge_graph.lifecycle.ledger import Ledger
from knowledge_graph.mining import cochange
from knowledge_graph.runtime.project import Project, lineage
from knowledge_graph.tasks import mined_rules
from knowledge_graph.tasks.mined_rules import Finding

MAX_NEW_FILES = 15
MAX_PER_MODULE = 3

ADMITTER = "kg"


class Gated(NamedTuple):
    strong: list[Finding]  # new, and passing every gate
    doubtful: list[Finding]  # new, each with the gate that it fails
    declined: list[str]  # the ids of strong ones that someone deleted or withdrew


class Written(TypedDict):
    dry_run: bool
    rules: list[EntryJson]
    nodes: list[str]
    ignored: list[str]  # the nodes that git ignores
    diff: str


class Report(Written):
    skipped: list[str]
    declined: list[str]


def init(project: Project, dry_run: bool = False, limit: int = MAX_NEW_FILES) -> Report:
    with ledger.opened(project) as book:
        strong, _, declined = gated(book, limit)
        rules, skipped = admit_all(book, strong)
        return {**finish(book, rules, dry_run), "skipped": skipped, "declined": declined}


def gated(book: Ledger, limit: int = MAX_NEW_FILES) -> Gated:
    """A finding that was written or declined earlier keeps its place, so a rerun adds nothing."""
    with index.current(book.project, cochange.PART) as db:
        found = mined_rules.findings(book.project, db)
    by_hand = {
        row[0] for row in book.db.execute("SELECT module FROM entries WHERE origin = 'prose'")
    }
    places: Counter[str] = Counter()
    result = Gated([], [], [])
    for finding in found:
        module, doubt = finding.candidate.entry.module, finding.doubt
        if not doubt and places[module] >= MAX_PER_MODULE:
            doubt = f"its module has {MAX_PER_MODULE} stronger rules from history"
        elif not doubt and module not in by_hand and len({module, *places} - by_hand) > limit:
            doubt = f"its node would be over the limit of {limit} new files"
        if not doubt:
            places[module] += 1
        if book.objection(finding.candidate.entry):
            result.declined.extend([] if doubt else [finding.candidate.entry.id])
        elif _is_new(book, finding):
            (result.doubtful if doubt else result.strong).append(replace(finding, doubt=doubt))
    return result


def admit_all(book: Ledger, findings: list[Finding]) -> tuple[list[Entry], list[str]]:
    """The rules, and why any was left out: one node that is full or broken stops no other."""
    rules, skipped = [], []
    for finding in findings:
        try:
            rules.append(book.admit(finding.candidate, ADMITTER))
        except UserError as error:
            skipped.append(f"{finding.candidate.entry.id}: {error}")
    return rules, skipped


def finish(book: Ledger, rules: list[Entry], dry_run: bool) -> Written:
    diff = book.draft.diff()
    if not dry_run:
        book.save()
        rules = [stored for rule in rules for stored in book.stored(rule.id)[:1] or [rule]]
    nodes = sorted({rule.path for rule in rules})
    return {
        "dry_run": dry_run,
        "rules": [rule.as_json() for rule in rules],
        "nodes": nodes,
        "ignored": [path for path in nodes if tree.is_ignored(book.project, path)],
        "diff": diff,
    }


def _is_new(book: Ledger, finding: Finding) -> bool:
    entry = finding.candidate.entry
    if book.stored(entry.id):
        return False
    waiting = candidates.load(book.project, entry.id)
    if waiting and waiting.entry.origin != "history":
        return False  # Someone has reworded it, and those words need a person's yes.
    above = lineage(entry.module)
    applies = f"status = 'admitted' AND module IN ({', '.join('?' * len(above))})"
    known = [*rule_index.select(book.db, applies, *above), *book.withdrawn.values()]
    texts = (each.text for each in known if each.module in above)
    return not any(all(_has(text, name) for name in finding.names) for text in texts)


def _has(text: str, name: str) -> bool:
    return name in text and bool(re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", text))
