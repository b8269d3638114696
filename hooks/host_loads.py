"""Which nodes the host gives the agent by itself, so that hooks need not."""

from __future__ import annotations

from knowledge_graph.runtime.knowledge import rules

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection

    from knowledge_graph.runtime.project import Project

    from .context import Context


def unloaded(
    context: Context, checkout: Project, db: Connection, modules: list[str]
) -> dict[str, list[str]]:
    """For each module that has nodes, those that the agent does not get whole from the host."""
    nodes = {module: found for module in modules if (found := rules.nodes_of(db, module))}
    # The host reports its own loads only after the turn, which is too late to wait for.
    keys = [("node", node) for found in nodes.values() for node in found]
    context.seen.claim(key for key in keys if context.facts.host_loads(checkout, key[1]))
    left = {m: [n for n in found if ("node", n) not in context.seen] for m, found in nodes.items()}
    for module, others in left.items():
        loaded = [node for node in nodes[module] if node not in others]
        context.seen.claim(
            ("known", each) for each in _known(context, checkout, db, loaded, others)
        )
    return left


def _known(
    context: Context, checkout: Project, db: Connection, loaded: list[str], others: list[str]
) -> list[str]:
    """The rules of `others` that the agent has anyway: copies, and the start of a long file."""
    known = []
    for node in others:
        if lines := context.facts.lines_loaded(checkout, node):
            known += [rule.id for rule in rules.of_nodes(checkout, db, [node]) if rule.line < lines]
    if loaded and others:
        held = {rule.id for rule in rules.of_nodes(checkout, db, loaded)}
        known += [rule.id for rule in rules.of_nodes(checkout, db, others) if rule.id in held]
    return known
