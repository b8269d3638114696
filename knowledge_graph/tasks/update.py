"""Running all inference: what git history proves is admitted, and the rest waits for review."""

import time
from dataclasses import asdict, replace
from typing import TypedDict, cast

from knowledge_graph.core import index
from knowledge_graph.core.errors import UserError
from knowledge_graph.entries import candidates
from knowledge_graph.freshness import anchoring, decay
from knowledge_graph.graph import stated, superseding
from knowledge_graph.lifecycle import anchor_upkeep, entry_actions, ledger, recurring_errors
from knowledge_graph.lifecycle.ledger import Ledger
from knowledge_graph.mining import backtest, cochange, sequences
from knowledge_graph.runtime.project import Project
from knowledge_graph.tasks import companions, init, refresh
from knowledge_graph.tasks.mined_rules import Finding

MAX_DOUBTFUL = 5

_SHOWN = 5


class Gates(TypedDict):
    together: int
    share: float
    rules_per_module: int
    new_files: int


class Inferred(TypedDict):
    cochange: list[cochange.PairReport]
    sequences: list[sequences.SequenceReport]
    backtest: backtest.Report
    decay: decay.Report
    gates: Gates


class Report(init.Report, Inferred):
    moved: list[str]
    candidates: list[candidates.Scored]


def update(project: Project, dry_run: bool = False) -> Report:
    if not dry_run:
        refresh.refresh(project)
    with ledger.opened(project) as book:
        moved, unmoved = anchor_upkeep.follow_moves(book)
        unmoved += _follow_links(book, moved)
        strong, doubtful, declined = init.gated(book)
        rules, skipped = init.admit_all(book, strong)
        now = time.time()
        doubtful.sort(key=lambda each: -candidates.describe(each.candidate, now)["score"])
        _propose(book, doubtful[:MAX_DOUBTFUL], {each.candidate.entry.id for each in strong})
        for failure in recurring_errors.from_failures(project):
            entry_actions.offer(book, failure)
        waiting = candidates.by_score(book.waiting())
        report = init.finish(book, rules, dry_run)
    return {
        **report,
        "skipped": skipped + unmoved,
        "moved": moved,
        "declined": declined,
        "candidates": waiting,
        **_inferred(project),
    }


def _follow_links(book: Ledger, moved: list[str]) -> list[str]:
    """Hide the rules that are superseded, and show the others. Returns why any could not be."""
    skipped = []
    for rule in superseding.out_of_step(book.db, stated.read(book.project)[0]):
        try:
            book.draft.replace(anchoring.moved(book.code, rule) if rule.id in moved else rule)
        except UserError as error:
            skipped.append(f"{rule.id}: {error}")
    return skipped


def _propose(book: Ledger, doubtful: list[Finding], strong: set[str]) -> None:
    """History's candidates are always the present best: one that lost its evidence leaves."""
    kept = strong | {each.candidate.entry.id for each in doubtful}
    for old in candidates.load_all(book.project):
        if old.entry.origin == "history" and old.entry.id not in kept:
            book.drop(old.entry.id)
    for finding in doubtful:
        context = {**finding.candidate.context, "doubt": finding.doubt}
        entry_actions.offer(book, replace(finding.candidate, context=context))


def _inferred(project: Project) -> Inferred:
    with index.current(project, cochange.PART, sequences.PART, backtest.PART) as db:
        pairs = cochange.steady_pairs(db, "module", _SHOWN)
        orders = sequences.repeated(project, db, _SHOWN)
        return {
            "cochange": [cast(cochange.PairReport, asdict(each)) for each in pairs],
            "sequences": [cast(sequences.SequenceReport, asdict(each)) for each in orders],
            "backtest": backtest.report(project, db),
            "decay": decay.report(project),
            "gates": {
                "together": companions.needed_together(db),
                "share": companions.STRONG_SHARE,
                "rules_per_module": init.MAX_PER_MODULE,
                "new_files": init.MAX_NEW_FILES,
            },
        }
