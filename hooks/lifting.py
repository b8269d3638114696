"""The user's one-off "go ahead this time". Only a typed prompt gives it, so the agent cannot.

It lifts the rules that denied a call since the last prompt, for one command or one file, until
the next prompt.
"""

from knowledge_graph.runtime.guard.checks import Check

from .context import Context

_DENIED, _LIFTED, _USED = "denied", "lifted", "used"


def note_denial(context: Context, check: Check) -> None:
    if not allows(context, check):
        context.lifts.set(check.id, _DENIED)


def hear(context: Context) -> None:
    """At a typed prompt, in a session that has had a denial."""
    from knowledge_graph.runtime.session import go_ahead

    denied = [rule for rule, (state, _) in context.lifts.latest().items() if state == _DENIED]
    context.lifts.clear()
    if not (denied and go_ahead.is_given(context.facts.prompt)):
        return
    from knowledge_graph.runtime.text.sections import MARKER

    lifted = [rule for rule in denied if rule in context.facts.prompt] or denied
    for rule in lifted:
        context.lifts.set(rule, _LIFTED)
    names = ", ".join(lifted)
    context.notices.append(f"{MARKER} Lifted {names} for one command or file.")
    context.say(f"The user lifted {names} once: the denied call may be repeated.")


def allows(context: Context, check: Check) -> bool:
    return context.lifts.latest().get(check.id) == (_LIFTED, "")


def has_opened(context: Context, check: Check, path: str) -> bool:
    """A file may take several edits, so the one that used the lift stays open for the turn."""
    return bool(path) and f"{check.id} {path}" in context.lifts.latest()


def use(context: Context, check: Check, path: str) -> None:
    context.lifts.set(check.id, _USED)
    context.lifts.set(f"{check.id} {path}", _USED)
