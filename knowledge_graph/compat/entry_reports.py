"""Released functions about entries that the product no longer calls."""

from collections import defaultdict
from typing import Any

from knowledge_graph.documents import frontmatter
from knowledge_graph.entries import candidates
from knowledge_graph.freshness import states
from knowledge_graph.runtime.project import Project


def front_matter(text: str) -> str:
    return frontmatter.split_as_hosts(text)[0]


def ranked(project: Project) -> list[candidates.Scored]:
    return candidates.by_score(candidates.load_all(project))


def freshness(project: Project) -> dict[str, Any]:
    """`rules`: each admitted rule of ours, stale ones first. `modules`: a state and counts each."""
    found = states.of_project(project)
    by_module = defaultdict(list)
    for each in found:
        by_module[each.rule.module].append(each)
    return {
        "rules": [each.as_json() for each in found],
        "modules": {
            module: {"state": own[0].state, **states.counts(own)}
            for module, own in by_module.items()
        },
    }
