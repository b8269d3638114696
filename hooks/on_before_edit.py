"""An edit is about to be made. This is wired only in a project that has an enforced rule."""

from knowledge_graph.runtime import events, lookup
from knowledge_graph.runtime.guard import finding, patterns

from . import edits
from .context import Context

_SECONDS = 2
_MOST_REASONS = 3


def handle(context: Context) -> None:
    """Deny it if it breaks such a rule: the one case in which a hook blocks."""
    for checkout, changed in edits.of_tool(context):
        if db := lookup.open_index(checkout):
            found = patterns.find(checkout, db, changed, only_enforced=True, seconds=_SECONDS)
            if broken := finding.unaccepted(checkout, found)[:_MOST_REASONS]:
                _refuse(context, broken)


def _refuse(context: Context, broken: list[finding.Finding]) -> None:
    from knowledge_graph.runtime.text.sections import MARKER

    context.refusals += [f"{MARKER} This edit to {each.path} {each.message}" for each in broken]
    context.refusals.append("The rule is enforced, so nothing was written. Do it another way.")
    context.log([context.event(events.DENIED, each.path, rule=each.source) for each in broken])
