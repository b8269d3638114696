"""What searching and reading give, as it is printed as JSON."""

from collections.abc import Sequence
from typing import NotRequired, Required, TypedDict

from knowledge_graph.graph.reports import LinkReport


class Explanation(TypedDict):
    sum: dict[str, float]
    times: dict[str, float]
    terms: list[str]
    coverage: float
    use: dict[str, int]


class Place(TypedDict):
    id: str
    kind: str
    path: str
    line: int


class HitReport(Place):
    excerpt: str
    score: float
    confidence: str
    title: NotRequired[str]  # of a note; a paragraph's heading; what a comment is about
    commit: NotRequired[str]  # these four for a commit: its full hash
    date: NotRequired[str]
    files: NotRequired[list[str]]  # the first few, tests and generated files last
    file_count: NotRequired[int]
    explain: NotRequired[Explanation]
    via: NotRequired[LinkReport]  # for a neighbour of a hit


class Topic(TypedDict):
    question: str
    count: int
    wordings: list[str]


class Answer(TypedDict):
    hits: list[HitReport]
    notices: list[str]
    question: NotRequired[str]
    covered: NotRequired[bool]
    unanswered: NotRequired[list[Topic]]  # in place of those two, for `--unanswered`


class Reading(Place, total=False):
    """That of a note has the note's own fields as well."""

    text: Required[str]
    notice: str
    commit: str
    module: str
    also: list[str]
    section: str
    status: str
    evidence: Sequence[str]
