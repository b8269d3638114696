"""The `kg://` resources."""

from knowledge_graph.catalog import overview, rule_index
from knowledge_graph.core import index
from knowledge_graph.core.errors import UserError
from knowledge_graph.runtime.knowledge.rules import NODE_NAMES
from knowledge_graph.runtime.project import Project
from knowledge_graph.runtime.session import brief
from knowledge_graph.search import reading

from .binding import Action
from .search_tools import shown
from .status_tools import kg_recent_work


def node_index(project: Project) -> str:
    """One line for each node."""
    with index.current(project, rule_index.PART) as db:
        return overview.text(db) or "This project has no nodes below its root."


def snapshot(project: Project) -> str:
    """The work in progress as saved at the last compaction, or else as it is now."""
    return brief.snapshot(project) or kg_recent_work(project)


def node(project: Project, module: str) -> str:
    """The node of a module, or the nearest above it; `root` is the top one."""
    return _nearest(project, module, NODE_NAMES, "node")


def skill(project: Project, module: str) -> str:
    """A module's SKILL.md, or the nearest above it."""
    return _nearest(project, module, ("SKILL.md",), "SKILL.md")


def _nearest(project: Project, module: str, names: tuple[str, ...], noun: str) -> str:
    found = reading.node(project, module, names)
    if not found:
        raise UserError(f"There is no {noun} in or above {module}.")
    return shown(found)


RESOURCES: dict[str, Action] = {
    "kg://index": node_index,
    "kg://snapshot": snapshot,
    "kg://node/{+module}": node,
    "kg://claude/{+module}": node,
    "kg://skill/{+module}": skill,
}
