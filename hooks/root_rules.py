"""Our rules for the whole project, where the host does not load the file that they stand in."""

from knowledge_graph.runtime import lookup
from knowledge_graph.runtime.knowledge import rules
from knowledge_graph.runtime.project import ROOT_MODULE

from . import host_loads, rule_lists
from .context import Context

BUDGET = 500


def give(context: Context) -> None:
    project = context.project
    if not (db := lookup.open_index(project)):
        return
    unloaded = host_loads.unloaded(context, project, db, [ROOT_MODULE]).get(ROOT_MODULE, [])
    found = rules.of_nodes(project, db, [node for node in unloaded if not rules.is_local(node)])
    db.close()
    new = [rule for rule in found if rule.origin != "prose" and context.lacks(rule)]
    if new:
        rule_lists.say(context, [rule_lists.RuleList("Rules for the whole project:", new)], BUDGET)
