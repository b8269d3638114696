"""What is recorded of a session. docs/formats.md describes the keys."""

from typing import TypedDict


class Failure(TypedDict):
    command: str
    error: str
    fixed: bool  # the same command passed later


class Summary(TypedDict):
    goal: str
    requests: list[str]
    files: list[str]  # changed; the latest first
    failed: list[Failure]
    todo: list[str]
    reply: str  # empty if the session ended before the model answered


class Handoff(Summary):
    version: int
    id: str
    time: int  # milliseconds
    session: str
    host: str
    branch: str
    head: str
    state: str
    note: str
    uncommitted: list[str]
