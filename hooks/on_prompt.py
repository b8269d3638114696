"""The user typed a prompt: ask to keep an instruction or a lesson, or else give a hint."""

from __future__ import annotations

from knowledge_graph.runtime import events, settings
from knowledge_graph.runtime.session import instructions, notices, signals, typed_words

from . import hint, local_rules, on_stop

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .context import Context

_REQUESTS = {
    signals.COMPLETION: (
        "The user signals that a piece of work is done. First do whatever they ask. Then run "
        "`{skill} update` to keep what was learned."
    ),
    signals.FAILURE: (
        "The user signals that an attempt failed. Solve their problem first. Once the cause is "
        "known, and if it could catch someone again, record the lesson with "
        "`{skill} remember`."
    ),
}
_SUGGESTION = (
    "Candidate rules waiting for review: {count}. First finish the user's task. Then suggest "
    "`{skill} update` in one line."
)


def handle(context: Context) -> None:
    context.notices += notices.take(context.project, context.facts.session)
    found = _hear(context)
    if not signals.is_typed(context.facts.prompt):
        return
    if context.lifts.exist():
        from . import lifting

        lifting.hear(context)
    values = settings.current(context.project)
    if found and values["prompt_signals"]:
        from . import noticing

        noticing.respond(context, found)
    _ask_to_learn(context, values)
    if values["prompt_hints"] and not context.said:
        hint.offer(context)
    local_rules.give(context)


def _hear(context: Context) -> list[tuple[str, str]]:
    """Note the user's own words for a later quote, and return the instructions among them."""
    facts = context.facts
    # A subagent's prompt was written by a model.
    if facts.agent or not (own := signals.typed(facts.prompt)):
        return []
    found = instructions.find(own)
    if found and instructions.may_be_task(own) and not context.tally.since():
        found = [(instructions.ORDER, sentence) for _, sentence in found]
    typed_words.record(context.project, facts.session, own, instructions.is_noticed(found))
    return found


def _ask_to_learn(context: Context, values: settings.Settings) -> None:
    threshold = values["update_threshold"]
    is_wanted = values["prompt_signals"] and not context.said
    if is_wanted and len(context.tally.since()) >= values["signal_min_events"]:
        signal = signals.classify(context.facts.prompt, values)
        if signal and _has_new_work(context, signal, values["signal_min_events"]):
            context.tally.add(signal)
            context.say(_REQUESTS[signal].format(skill=context.facts.own_skill))
        elif not signal and 0 < threshold <= context.tally.writes_since(signals.COMPLETION):
            _suggest_update(context)
    if threshold:
        on_stop.refresh_after(context, threshold)


def _has_new_work(context: Context, signal: str, enough: int) -> bool:
    kinds = context.tally.since(signal)
    return len(kinds) >= max(enough, 1) or any(kind in events.WRITES for kind in kinds)


def _suggest_update(context: Context) -> None:
    from knowledge_graph.runtime.knowledge import rules

    if waiting := rules.pressing(context.project):
        # Both ask for an update, so they share a mark.
        context.tally.add(signals.COMPLETION)
        context.say(_SUGGESTION.format(count=len(waiting), skill=context.facts.own_skill))
