"""The first look at a project: a refresh that keeps nobody waiting long, and what it found."""

import re
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, InvalidStateError, wait
from contextlib import suppress
from dataclasses import asdict
from typing import TypedDict, cast

from knowledge_graph.catalog import rule_index, rules_in_force
from knowledge_graph.core import config, index
from knowledge_graph.installer import install
from knowledge_graph.mining import cochange, history
from knowledge_graph.runtime import git
from knowledge_graph.runtime.project import Project, module_of
from knowledge_graph.tasks import companions, init, refresh

PATIENCE_SECONDS = 20.0
_FEW_COMMITS = 5000  # They are read in a few seconds.
_EXAMPLES = 3
_CHORE = re.compile(r"^\.|\.(json|toml|ya?ml|mod|txt|md|rst)$")


class Findings(TypedDict):
    commits: int
    shallow: bool
    nodes: int
    rules: int
    prohibitions: int
    pairs: list[cochange.PairReport]
    problems: list[str]


def learn(project: Project, on_step: Callable[[str], None]) -> bool:
    """Whether the index is current. If not, it is for `background.start` to carry on."""
    can_hand_over = config.load(project)["background_refresh"] and not project.is_paused()
    outcome: Future[None] = Future()

    def step(label: str) -> None:
        if outcome.cancelled():
            raise CancelledError
        on_step(label)

    def work() -> None:
        try:
            refresh.refresh(project, step)
            outcome.set_result(None)
        except Exception as error:
            with suppress(InvalidStateError):  # Nobody waits any more.
                outcome.set_exception(error)

    # A daemon, unlike an executor's thread, ends with the command. The index survives that.
    threading.Thread(target=work, daemon=True).start()
    wait([outcome], PATIENCE_SECONDS if can_hand_over else None)
    if outcome.cancel():
        return False
    outcome.result()
    return True


def has_nearly_read_history(project: Project) -> bool:
    """Whether `findings` and `write_first_rules` would be quick, though `learn` handed over."""
    with index.current(project) as db:
        return history.unread(project, db) <= _FEW_COMMITS


def findings(project: Project) -> Findings:
    with index.current(project, rule_index.PART, cochange.PART) as db:
        rules = rules_in_force.everywhere(project, db)
        pairs = cochange.steady_pairs(db, "file")
        return {
            "commits": history.count(db),
            "shallow": git.is_shallow(project.root),
            "nodes": len({rule.path for rule in rules}),
            "rules": len(rules),
            "prohibitions": sum(rule.section == "prohibition" for rule in rules),
            "pairs": [cast(cochange.PairReport, asdict(pair)) for pair in _examples(pairs)],
            "problems": rule_index.problems(db),
        }


def write_first_rules(project: Project) -> init.Report:
    written = init.init(project)
    install.install(project)  # The AGENTS.md block names the root node, which may be new.
    return written


def _examples(pairs: list[cochange.Pair]) -> list[cochange.Pair]:
    """The strongest few, each from another part of the project. What is obvious comes last."""
    chosen: list[cochange.Pair] = []
    seen: set[str] = set()
    for pair in sorted(
        pairs, key=lambda p: (bool(_CHORE.search(p.path)), not companions.is_telling(p))
    ):
        marks = {pair.path, pair.partner, f"{module_of(pair.path)}//{module_of(pair.partner)}"}
        if len(chosen) < _EXAMPLES and seen.isdisjoint(marks):
            chosen.append(pair)
            seen |= marks
    return chosen
