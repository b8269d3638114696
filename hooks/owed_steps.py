"""A command that is owed after certain edits, until it has passed. We never run it ourselves."""

from knowledge_graph.runtime import events
from knowledge_graph.runtime.guard import checks
from knowledge_graph.runtime.guard.checks import Check
from knowledge_graph.runtime.project import Project

from .context import Context

_OWED, _HELD, _PAID = "owed", "held", "paid"


def follow(context: Context, written: list[tuple[Project, str]]) -> None:
    """After a call: note what its edits owe, and what its command paid."""
    debts = context.debts.latest()
    unpaid = {rule: path for rule, (state, path) in debts.items() if state != _PAID}
    if not (written or unpaid):
        return
    paths = [path for _, path in written]
    checkout = written[0][0] if written else context.project
    for check in checks.in_force(checkout, [*paths, *unpaid.values()]):
        if not (check.values("when") and check.values("run")):
            continue
        edited = next(iter(check.matching("when", paths)), "")
        if not (edited or check.id in unpaid):
            continue
        if _has_passed(context, check):
            context.debts.set(check.id, _PAID)
        elif edited and checks.stands(checkout, check):
            from . import verdicts

            if check.id not in unpaid:
                context.debts.set(check.id, _OWED, edited)
            verdicts.tell(context, check, _reminder(check, edited), edited)


def hold(context: Context) -> None:
    """At the end of a turn: send the agent back for each enforced step, once until it is paid."""
    from knowledge_graph.runtime.text.sections import MARKER

    owed = {rule: path for rule, (state, path) in context.debts.latest().items() if state == _OWED}
    if not owed or context.facts.is_held:
        return
    reasons, digests = [], {}
    for check in checks.in_force(context.project, owed.values()):
        if check.id in owed and check.is_enforced and checks.stands(context.project, check):
            context.debts.set(check.id, _HELD, owed[check.id])
            reasons.append(f"{MARKER} {_reminder(check, owed[check.id])}")
            digests[check.id] = check.digest
            context.log([context.event(events.DENIED, owed[check.id], rule=check.id)])
    if reasons:
        reasons.append("It has not passed yet. Run it now, or tell the user why not.")
        context.refuse(reasons, digests, "")


def _reminder(check: Check, path: str) -> str:
    return (
        f"{path} changed, so `{check.meta.get('run')}` has to pass before you finish. "
        f"Rule {check.id}: {check.text}"
    )


def _has_passed(context: Context, check: Check) -> bool:
    facts = context.facts
    if not facts.command or facts.failures or facts.is_unfinished:
        return False
    from knowledge_graph.runtime.guard import breaches

    return breaches.has_passed(check, facts.command, facts.output)
