"""Deciding on an entry, and taking that back. Each answer has the name that undoes it."""

import secrets
from collections.abc import Callable, Mapping

from knowledge_graph.core.errors import UnknownName
from knowledge_graph.dashboard.asked import Asked, Report
from knowledge_graph.entries import candidates, check_fields
from knowledge_graph.lifecycle import entry_actions, entry_messages, receipts, undoing
from knowledge_graph.runtime.project import Project
from knowledge_graph.tasks import enforcing

Decision = Callable[[Project, Asked], Mapping[str, object]]

_KEPT_RECEIPTS = 100
_CHECK_KEYS = ("command", "protect", "when", "run")

_receipts: dict[str, receipts.Receipt] = {}


def undoable(decide: Decision) -> Decision:
    def decide_with_receipt(project: Project, asked: Asked) -> Report:
        with receipts.taken() as receipt:
            report = decide(project, asked)
        name = secrets.token_hex(8)
        _receipts[name] = receipt
        for old in list(_receipts)[:-_KEPT_RECEIPTS]:
            _receipts.pop(old, None)
        return {**report, "undo": name}

    return decide_with_receipt


def undo(project: Project, asked: Asked) -> Report:
    if not (receipt := _receipts.get(asked.name)):
        raise UnknownName("That was undone already, or is too long ago. Nothing was changed.")
    undoing.undo(project, receipt)
    _receipts.pop(asked.name, None)
    return {"restored": [change.path for change in receipt.changes]}


def reword(project: Project, asked: Asked) -> entry_messages.Saved:
    is_waiting = bool(candidates.load(project, asked.name))
    text = asked.given("text")
    return entry_actions.remember(project, text, candidate=is_waiting, replaces=asked.name)


def enforce(project: Project, asked: Asked) -> Report:
    return _with_check(project, asked.name, asked.given, dry_run=False)


def trial(project: Project, asked: Asked) -> Report:
    return _with_check(project, asked.name, asked.text, dry_run=True)


def _with_check(
    project: Project, rule_id: str, given: Callable[[str], str], dry_run: bool
) -> Report:
    """As `kg enforce` gives it, with the check and its backtest in that command's words."""
    values = {key: given(key).splitlines() for key in _CHECK_KEYS}
    meta = check_fields.meta_of(
        pattern=given("pattern"),
        command=values["command"],
        protect=values["protect"],
        when=values["when"],
        run=values["run"],
    )
    rule = enforcing.attach(project, rule_id, meta, dry_run)
    does = check_fields.described(rule["meta"])
    return {**rule, "check": does, "backtest": entry_messages.backtest(rule)}
