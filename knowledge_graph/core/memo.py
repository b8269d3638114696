"""Answers that are kept for one pass over the index, in which many parts ask the same."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from knowledge_graph.runtime.project import Project

Answer = TypeVar("Answer")
Details = ParamSpec("Details")

_answers: ContextVar[dict[object, Any] | None] = ContextVar("answers", default=None)


@contextmanager
def one_pass() -> Iterator[None]:
    """Whatever changes meanwhile may be left for the next pass. An inner one joins the outer."""
    token = _answers.set(answers())
    try:
        yield
    finally:
        _answers.reset(token)


def answers() -> dict[object, Any]:
    """Those of the pass that is under way. Outside one, nothing is kept."""
    kept = _answers.get()
    return {} if kept is None else kept


def once(
    ask: Callable[Concatenate[Project, Details], Answer],
) -> Callable[Concatenate[Project, Details], Answer]:
    """Ask only once in a pass. Callers share the answer, so they must not change it."""

    @wraps(ask)
    def remembering(project: Project, /, *args: Details.args, **named: Details.kwargs) -> Answer:
        kept, key = answers(), (ask, project.root, *args, *named.items())
        if key not in kept:
            kept[key] = ask(project, *args, **named)
        answer: Answer = kept[key]
        return answer

    return remembering
