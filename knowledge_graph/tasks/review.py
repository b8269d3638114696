"""All that waits for a person's decision."""

from typing import TypedDict

from knowledge_graph.entries.candidates import Scored
from knowledge_graph.entries.model import EntryJson
from knowledge_graph.freshness import states
from knowledge_graph.lifecycle import entry_actions
from knowledge_graph.runtime.project import Project
from knowledge_graph.sharing import merging
from knowledge_graph.tasks import proposals, repeated_rules


class Waiting(TypedDict):
    local: list[EntryJson]
    candidates: list[Scored]
    total: int
    repeated: list[repeated_rules.Repeated]
    stale: list[states.FreshnessJson]
    conflicts: list[merging.Conflict]


def report(project: Project, limit: int | None = None) -> Waiting:
    waiting = proposals.to_review(project)
    return {
        "local": entry_actions.local_rules(project),
        "candidates": waiting[:limit],
        "total": len(waiting),
        "repeated": repeated_rules.unenforced(project),
        "stale": states.stale(project),
        "conflicts": merging.conflicts(project),
    }
