"""Which of its module's files a rule is about. With none, it is about the whole module."""

from __future__ import annotations

import os

from knowledge_graph.runtime import jsonio
from knowledge_graph.runtime.project import lineage

TYPE_CHECKING = False
if TYPE_CHECKING:
    from knowledge_graph.runtime.knowledge.rules import Rule
    from knowledge_graph.runtime.project import Project

_PUNCTUATION = str.maketrans(dict.fromkeys("`'\"“”(),;:!?*", " "))


def of(checkout: Project, rule: Rule) -> set[str]:
    """Those that it names, and those that it is anchored to."""
    words = [word.rstrip(".") for word in rule.text.translate(_PUNCTUATION).split()]
    names = [word.removeprefix("./") for word in words if "." in word]
    places = {*names, *(f"{rule.module}/{name}".removeprefix("./") for name in names)}
    places.update(_anchored(rule))
    inside = (place for place in places if ".." not in place and rule.module in lineage(place))
    return {place for place in inside if os.path.isfile(checkout.path(place))}


def _anchored(rule: Rule) -> list[str]:
    if '"anchor"' not in rule.meta:
        return []
    # Each is `path#name@digest` or `path#name+digest`, and may end after any part.
    anchors = str(jsonio.loads(rule.meta).get("anchor", "")).replace("@", "#").replace("+", "#")
    return [anchor.partition("#")[0] for anchor in anchors.split(",")]
