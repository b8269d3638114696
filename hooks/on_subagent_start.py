"""A subagent starts: give it the prohibitions that matter, less any that it inherited."""

from knowledge_graph.runtime import agentstate, events, lookup
from knowledge_graph.runtime.knowledge import rules
from knowledge_graph.runtime.project import ROOT_MODULE, lineage, module_of
from knowledge_graph.runtime.session import brief

from . import host_loads, local_rules, rule_lists
from .context import Context, rule_key

BUDGET = 500
_MAX_MODULES = 5


def handle(context: Context) -> None:
    project = context.project
    if not (db := lookup.open_index(project)):
        return
    if inherited := context.facts.inherited():
        parent = agentstate.Seen(project, context.facts.session)
        given = rules.with_ids(project, db, parent.values("rule"))
        context.seen.claim(rule_key(r) for r in given if rule_lists.source(r) in inherited)
    if context.facts.host.guides_subagents:
        host_loads.unloaded(context, project, db, [ROOT_MODULE])  # Marks the others as heard.
    local_rules.give(context)
    general = list(filter(context.lacks, rules.prohibitions(project, db, [ROOT_MODULE])))
    ids = {rule.id for rule in general}
    found = rules.prohibitions(project, db, _working_set(context))
    nearby = [rule for rule in found if rule.id not in ids and context.lacks(rule)]
    db.close()
    rule_lists.say(
        context,
        [
            rule_lists.RuleList("Prohibitions in the modules being worked on:", nearby),
            rule_lists.RuleList("Prohibitions in the whole project:", general),
        ],
        BUDGET,
    )


def _working_set(context: Context) -> list[str]:
    """The modules that this session last wrote in, then read in, and those above them."""
    work = brief.Work(context.project, context.facts.session)
    paths = [] if work.is_new else work.paths(*events.WRITES) + work.paths(events.READ)
    modules = list(dict.fromkeys(map(module_of, paths)))[:_MAX_MODULES]
    return list(dict.fromkeys(above for module in modules for above in lineage(module)))
