"""What `kg why` says of code and commits. Other people's text in it is masked and made inert."""

from typing import NotRequired, TypedDict

from knowledge_graph.entries.model import EntryJson


class CommitJson(TypedDict):
    commit: str
    subject: str
    explanation: str  # the body, less its trailers
    author: str
    time: int
    references: list[str]  # issues, pull requests and tickets
    fix: bool
    reverted_by: str
    revert_reason: str
    came_back_in: str
    files: list[str]
    file_count: int
    role: str  # wrote, changed or moved; empty if it is not known to have touched the lines


class CommentJson(TypedDict):
    line: int
    text: str


class PlaceJson(TypedDict):
    path: str
    line: int
    end: int
    symbol: str
    text: str  # of the first line
    comment: CommentJson | None


class Report(TypedDict):
    commits: list[CommitJson]  # the likeliest reason first
    entries: list[EntryJson]
    notices: list[str]
    place: NotRequired[PlaceJson]
