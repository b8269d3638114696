"""Whether a project has an enforced rule, which once decided whether a hook was wired."""

from knowledge_graph.core import tree
from knowledge_graph.core.errors import UserError
from knowledge_graph.entries import markup
from knowledge_graph.runtime.guard import patterns
from knowledge_graph.runtime.knowledge import rules
from knowledge_graph.runtime.project import Project


def is_needed(project: Project) -> bool:
    """Read from the nodes themselves, as planning an install must not create an index."""
    try:
        nodes = tree.named(project, rules.NODE_NAMES, [rules.RULES_FOLDER])
    except UserError:  # A bad setting stops an install by itself, and must not stop an uninstall.
        return False
    return any(
        patterns.is_on(markup.comment_fields(line), "enforce")
        for node in nodes
        for line in rules.text_now(project, node).splitlines()
        if "enforce=" in line
    )
