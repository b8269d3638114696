"""The options that give a rule a check."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar

import click

from knowledge_graph.entries import check_fields

Result = TypeVar("Result")

_NAMES = ("pattern", "regex", "command", "protect", "when", "run", "enforce")
_OPTIONS = (
    click.option("--pattern", metavar="TEXT", help="Report each added line that holds this text."),
    click.option("--regex", is_flag=True, help="Read the pattern as a regular expression."),
    click.option(
        "--command", metavar="WORDS", multiple=True, help="A shell command that breaks the rule."
    ),
    click.option(
        "--protect", metavar="GLOB", multiple=True, help="Paths that must not be written to."
    ),
    click.option("--when", metavar="GLOB", multiple=True, help="Paths whose edit owes a step."),
    click.option(
        "--run", metavar="WORDS", multiple=True, help="That step. The agent runs it, never kg."
    ),
    click.option(
        "--enforce/--no-enforce",
        default=None,
        help="Deny what breaks the rule, and hold a turn that owes its step.",
    ),
)


def check_options(function: Callable[..., Result]) -> Callable[..., Result]:
    """Adds the options, and hands them to `function` as the keys of a comment, in `meta`."""

    @functools.wraps(function)
    def with_meta(*arguments: object, **options: Any) -> Result:
        given = {name: options.pop(name) for name in _NAMES}
        if given["pattern"] == "" or (given["regex"] and not given["pattern"]):
            raise click.UsageError("Give --pattern the text to look for.")
        return function(*arguments, meta=check_fields.meta_of(**given), **options)

    for option in reversed(_OPTIONS):
        option(with_meta)
    return with_meta
