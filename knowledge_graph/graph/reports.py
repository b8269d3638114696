"""The graph's answers, as they are printed as JSON."""

from typing import NotRequired, TypedDict


class LinkReport(TypedDict):
    source: str
    type: str
    target: str
    strength: float
    origin: str
    reason: str
    valid_from: str
    valid_until: str
    by: str
    id: str


class Measures(TypedDict, total=False):
    """What one question or another finds out about an item."""

    depth: int
    score: float
    via: list[LinkReport]
    pagerank: float
    degree: int
    betweenness: float
    reason: str
    group: int


class ItemReport(Measures):
    id: str
    kind: str
    label: str
    path: str
    line: int
    status: str


class Group(TypedDict):
    size: int
    members: list[str]


class Report(TypedDict):
    items: list[ItemReport]
    links: list[LinkReport]
    total: int
    action: NotRequired[str]
    notices: NotRequired[list[str]]
    start: NotRequired[ItemReport]
    context: NotRequired[list[ItemReport]]
    groups: NotRequired[list[Group]]
    estimated: NotRequired[bool]
    diagram: NotRequired[str]
