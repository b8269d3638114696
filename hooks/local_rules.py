"""The user's local rules for the whole project. A host loads the root's node, but not these."""

from __future__ import annotations

from knowledge_graph.runtime import localfiles, lookup
from knowledge_graph.runtime.project import ROOT_MODULE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .context import Context

BUDGET = 800
_FOLDER = "rules"  # `rules.LOCAL_FOLDER`, spelled out to save its imports.


def give(context: Context) -> None:
    """Those that the agent lacks. While none has changed, this costs one look at their folder."""
    stamp = localfiles.stamp(f"{context.project.data}/{_FOLDER}")
    if not stamp or ("local", stamp) in context.seen:
        return
    from knowledge_graph.runtime.knowledge import rules

    from . import rule_lists

    db = lookup.open_index(context.project)
    if not db or not lookup.has_part(db, rules.PART_NAME):
        return
    found = rules.of_modules(context.project, db, [ROOT_MODULE])
    new = [rule for rule in found if rules.is_local(rule.path) and context.lacks(rule)]
    new.sort(key=lambda rule: localfiles.stamp(rule.path), reverse=True)
    title = "The user's own rules for this project:"
    rule_lists.say(context, [rule_lists.RuleList(title, new)], BUDGET)
    # What did not fit comes with the next prompt.
    if not any(map(context.lacks, new)):
        context.seen.claim([("local", stamp)])
