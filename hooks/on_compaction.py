"""The context is about to be compacted: save the work, and tell the compactor what to keep."""

from knowledge_graph.runtime.session import brief

from . import on_session_end
from .context import Context

_GUIDANCE = (
    "In the summary, keep word for word each prohibition that applies to the files being worked "
    "on, with its source. Keep each error pattern too: the message, its cause, and what fixed it "
    "or was tried in vain."
)


def handle(context: Context) -> None:
    if context.facts.host.guides_compactor:
        context.say(_GUIDANCE)
    # Where no session starts afterwards, rules come again with the next touch of their module.
    if context.facts.agent or not context.facts.host.starts_after_compaction:
        context.seen.clear()
    brief.save_snapshot(context.project, context.facts.session)
    on_session_end.handle(context)
