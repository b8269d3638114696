"""What is reported of past sessions, to people and as JSON."""

from typing import TypedDict

from knowledge_graph.runtime.session.records import Summary


class Remarks(TypedDict):
    reading: bool  # False while the switch is off
    problems: list[str]


class Session(TypedDict):
    session: str
    short: str
    host: str
    project: str
    branch: str
    goal: str
    started: int
    ended: int
    length: int
    transcript: str


class Listing(Remarks):
    sessions: list[Session]


class ShownTurn(TypedDict):
    turn: int
    role: str
    time: int
    text: str


class Contents(Session, Remarks):
    summary: Summary
    turns: list[ShownTurn]


class Recalled(Session):
    excerpt: str
    score: float
    coverage: float
    confidence: str
    role: str
    time: int
    turn: int
    fix: str


class Answer(Remarks):
    question: str
    hits: list[Recalled]
