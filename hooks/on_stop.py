"""The agent ends its turn: name a forgotten file, and refresh if enough has happened.

Whatever is said to the model here forces another turn, so only an enforced step that is owed is.
"""

from knowledge_graph.runtime import settings
from knowledge_graph.runtime.session import notices
from knowledge_graph.runtime.upkeep import background

from .context import Context

_CHECKED = "checked"
_REFRESHED = "refreshed"


def handle(context: Context) -> None:
    context.notices += notices.take(context.project, context.facts.session)
    if context.facts.failures:
        from . import failures

        failures.log(context)
    if context.debts.exist():
        from . import owed_steps

        owed_steps.hold(context)
    if context.tally.writes_since(_CHECKED):
        from . import forgetting

        context.tally.add(_CHECKED)
        forgetting.notify(context)
    if not (context.facts.host.reports_end or context.refusals):
        from . import on_session_end

        on_session_end.leave_handoff(context)
    refresh_after(context, settings.current(context.project)["refresh_threshold"])


def refresh_after(context: Context, writes: int) -> None:
    """Refresh if this session wrote that often since it last did, or HEAD or the settings moved."""
    is_due = context.tally.writes_since(_REFRESHED) >= max(writes, 1)
    if (is_due or background.is_behind(context.project)) and background.start(context.project):
        context.tally.add(_REFRESHED)
