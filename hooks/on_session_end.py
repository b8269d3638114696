"""A session ends: leave a handoff for the next."""

from knowledge_graph.runtime.transcripts import handing
from knowledge_graph.runtime.upkeep import autosync, background

from .context import Context


def handle(context: Context) -> None:
    leave_handoff(context)
    if autosync.is_on():  # The next session may be on another machine.
        background.start(context.project, rest=0)


def leave_handoff(context: Context) -> None:
    facts = context.facts
    handing.save_from_hook(context.project, facts.session, facts.transcript, facts.last_reply)
