"""The user may have given a lasting instruction: ask to keep it, or count it as a repeat."""

from __future__ import annotations

from knowledge_graph.runtime import events, lookup
from knowledge_graph.runtime.session import instructions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from knowledge_graph.runtime.knowledge.rules import Rule

    from .context import Context

_KEEP = (
    "The user may have given a lasting instruction. If it should hold in later sessions too, call "
    "`kg_remember` now, with their exact words as `said`. If it forbids a command or a path, add "
    "`command` or `protect`, and `enforce`. If it is for this task alone, ignore this."
)
_REPEATED = "The user seems to repeat a rule that was already written down: {rule}"
_OFFER = (
    " Follow it. If a command, a path or an owed step could check it, offer to enforce it. On a "
    "yes, call `kg_remember` with that check, `enforce`, and this message's words as `said`."
)
_COMPARED_SENTENCES = 3
_RULE_TOKENS = 70


def respond(context: Context, found: list[tuple[str, str]]) -> None:
    repeated = _repeated(context, [sentence for _, sentence in found[:_COMPARED_SENTENCES]])
    for rule in repeated:
        _count(context, rule)
    # One prompt may repeat an old instruction, and give a new one too.
    if sum(kind != instructions.ORDER for kind, _ in found) > len(repeated):
        context.say(_KEEP)


def _repeated(context: Context, sentences: list[str]) -> list[Rule]:
    if not (db := lookup.open_index(context.project)):
        return []
    from knowledge_graph.runtime.knowledge import repeats

    found = filter(None, (repeats.find(context.project, db, each) for each in sentences))
    return list({rule.id: rule for rule in found}.values())


def _count(context: Context, rule: Rule) -> None:
    from knowledge_graph.runtime.text import tokens

    from . import rule_lists

    context.log([context.event(events.REPEATED, "", rule=rule.id)])
    quoted = f"{tokens.shorten(rule.text, _RULE_TOKENS)} {rule_lists.source(rule)}"
    is_due = not _is_enforced(context, rule) and context.seen.claim([("offer", rule.id)])
    context.say(_REPEATED.format(rule=quoted) + (_OFFER if is_due else ""), [rule])


def _is_enforced(context: Context, rule: Rule) -> bool:
    from knowledge_graph.runtime.guard import checks

    # The check on a person's own prose lies in a file of its own.
    enforced = (check.id for check in checks.in_force(context.project) if check.is_enforced)
    return '"enforce"' in rule.meta or rule.id in enforced
