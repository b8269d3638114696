"""What commands share: finding the project, and reporting as text or JSON."""

import functools
import json
import os
from collections.abc import Callable, Mapping
from typing import Any

import click

from knowledge_graph.core.errors import UserError
from knowledge_graph.core.files import printable
from knowledge_graph.core.project_choice import open_project
from knowledge_graph.runtime.project import Project

Report = Mapping[str, Any]
Action = Callable[..., Any]

# Checks nothing, and lets a shell complete the value as a path.
ANY_PATH = click.Path(readable=False)

project_option = click.option(
    "--project", metavar="FOLDER", type=ANY_PATH, help="The project, if not the one you are in."
)
semantic_option = click.option(
    "--semantic/--no-semantic",
    default=None,
    help="Search by meaning too, with the `semantic` extra. The first time takes a while.",
)


def chosen_project(folder: str | None = None) -> Project:
    """`folder`, else `kg --project`, else KG_PROJECT_DIR, else the project around us."""
    return open_project(folder or click.get_current_context().find_root().params.get("project"))


def together(*options: Callable[[Action], Action]) -> Callable[[Action], Action]:
    """Several options as one decorator. Help lists them in this order."""

    def decorate(action: Action) -> Action:
        for option in reversed(options):
            action = option(action)
        return action

    return decorate


def in_project(action: Action) -> Action:
    """Add `--project`, and pass the Project as the first argument."""

    @project_option
    @functools.wraps(action)
    def run(project: str | None, **arguments: Any) -> Any:
        return action(chosen_project(project), **arguments)

    return run


def reports(
    show: Callable[[Any], None],
    failed: Callable[[Any], object] = lambda _: False,
    *,
    runs_on: bool = False,
) -> Callable[[Action], Action]:
    """Add `--json` and `--jq` to a command that returns its report; `show` prints it for people.

    The command exits 1 if `failed(report)`. One that answers line by line returns a generator of
    reports instead, and each is printed as it comes, as one line of JSON. So does one that
    `runs_on` until it is stopped, whose reports go to `show` unless JSON is asked for.
    """

    def decorate(action: Action) -> Action:
        @click.option("--json", "as_json", is_flag=True, help="Print JSON.")
        @click.option("--jq", "expression", metavar="EXPR", help="Filter the JSON with jq.")
        @functools.wraps(action)
        def run(as_json: bool, expression: str | None, **arguments: Any) -> None:
            # Compiled first, so that a typing mistake is refused before anything is changed.
            filtered = _jq_printer(expression) if expression else None
            result = action(**arguments)
            if not isinstance(result, Mapping):
                for answer in result:
                    (filtered or (show if runs_on and not as_json else _print_json))(answer)
                return
            (filtered or (_print_json if as_json else show))(result)
            if failed(result):
                raise click.exceptions.Exit(1)

        return run

    return decorate


def project_path(project: Project, typed: str) -> str:
    """A path as typed, from the working folder or else the project's root, made relative."""
    from_here = project.relative(typed, os.getcwd())
    from_root = project.relative(typed)
    found = [path for path in (from_here, from_root) if path is not None]
    if not found:
        raise UserError(f"{typed} is outside the project {project.root}.")
    return next((path for path in found if os.path.exists(project.path(path))), found[-1])


def path_or_id(project: Project, typed: str) -> str:
    """Like `project_path`, but what lies outside, as a skill's id does, stays as typed."""
    is_inside = project.relative(typed, os.getcwd()) is not None
    return project_path(project, typed) if is_inside else typed


def path_or_name(project: Project, typed: str) -> str:
    """Like `project_path` for what exists in the project; anything else stays as typed."""
    found = (project.relative(typed, folder) for folder in (os.getcwd(), project.root) if typed)
    return next((path for path in found if path and os.path.exists(project.path(path))), typed)


def _print_json(value: object) -> None:
    click.echo(printable(json.dumps(value, ensure_ascii=False)))


def _jq_printer(expression: str) -> Callable[[Report], None]:
    import jq

    def refusal(error: ValueError) -> click.BadParameter:
        return click.BadParameter(str(error).splitlines()[0], param_hint="--jq")

    try:
        program = jq.compile(expression)
    except ValueError as error:
        raise refusal(error) from error

    def show(report: Report) -> None:
        try:
            values = program.input_text(printable(json.dumps(report, ensure_ascii=False))).all()
        except ValueError as error:
            raise refusal(error) from error
        for value in values:
            # Bare strings, as with `gh --jq`, so that they can be piped on.
            (click.echo if isinstance(value, str) else _print_json)(value)

    return show
