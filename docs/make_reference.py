"""Write reference.md from the commands and tools themselves: python -m docs.make_reference"""

import inspect
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args, get_origin, get_type_hints, is_typeddict

import anyio
import click
from mcp.types import Tool

from knowledge_graph.cli.contents import GROUPS
from knowledge_graph.cli.main import cli
from knowledge_graph.runtime.project import Project
from mcp_server import resources, server

PAGE = Path(__file__).with_name("reference.md")
_SHARED_OPTIONS = {"as_json", "expression", "project", "help"}
_JSON_DEPTH = 2
_OPENING = """\
# Reference

<!-- Written by `python -m docs.make_reference`. Edit a command's help, not this page. -->

The command is `kg`, and also `knowledge-graph`. These options are left out of the lists below.

| Option | On | Meaning |
|---|---|---|
| `--project FOLDER` | every command | The project. Otherwise `KG_PROJECT_DIR`, or else the one you are in |
| `--json` | those marked JSON | Print one JSON document, with those of the keys shown that apply. Paths are relative to the project, and lists are best first |
| `--jq EXPR` | those marked JSON | Filter that document with [jq](https://jqlang.org/manual/) |

The exit status is 0 for success, an empty result included; 1 for a refusal, or a finding of `lint`,
`check` or `doctor`; and 2 for bad usage. Without a terminal nothing prompts.
"""  # noqa: E501


def page() -> str:
    return "\n".join([_OPENING, *_contents(), *_commands(), *_server()])


def _contents() -> Iterator[str]:
    yield "| Group | Commands |\n|---|---|"
    for title, group in GROUPS.items():
        yield f"| {title} | {', '.join(f'[{name}](#kg-{name})' for name in group)} |"
    yield "| For agents | [MCP tools](#mcp-tools), [MCP resources](#mcp-resources) |\n"


def _commands() -> Iterator[str]:
    root = click.Context(cli, info_name="kg", terminal_width=100)
    for title, group in GROUPS.items():
        yield f"## {title}\n"
        for name in group:
            yield from _command(root, cli, name)


def _command(parent: click.Context, group: click.Group, name: str) -> Iterator[str]:
    command = group.get_command(parent, name)
    assert command, f"{name} is listed in the help, and does not exist"
    context = click.Context(command, parent, info_name=name)
    formatter = context.make_formatter()
    command.format_usage(context, formatter)
    command.format_help_text(context, formatter)
    options = [each for each in command.params if isinstance(each, click.Option)]
    records = [o.get_help_record(context) for o in options if o.name not in _SHARED_OPTIONS]
    if rows := list(filter(None, records)):
        with formatter.section("Options"):
            formatter.write_dl(rows)
    path = name if parent.info_name == "kg" else f"{parent.info_name} {name}"
    yield f"### kg {path}\n"
    if any(option.name == "as_json" for option in options):
        yield _json_line(command)
    yield f"```text\n{formatter.getvalue()}```\n"
    if isinstance(command, click.Group):
        for inner in command.list_commands(context):
            yield from _command(context, command, inner)


def _json_line(command: click.Command) -> str:
    assert command.callback
    shapes = _shapes(inspect.unwrap(command.callback).__annotations__["return"])
    spelled = dict.fromkeys(f"`{_keys(shape, _JSON_DEPTH)}`" for shape in shapes)
    return f"JSON: {' or '.join(spelled)}\n" if spelled else "JSON.\n"


def _shapes(hint: object) -> list[type]:
    """The TypedDicts in a type, such as those of a union or a list."""
    if isinstance(hint, type) and is_typeddict(hint):
        return [hint]
    if get_origin(hint) is dict:  # Its own keys are not known.
        return []
    return [shape for inner in get_args(hint) for shape in _shapes(inner)]


def _keys(shape: type, depth: int) -> str:
    keys = []
    for key, hint in _hints(shape).items():
        inner = _shapes(hint) if depth > 1 else []
        keys.append(f"{key} {_keys(inner[0], depth - 1)}" if len(inner) == 1 else key)
    return "{" + ", ".join(keys) + "}"


def _hints(shape: type) -> dict[str, object]:
    try:
        return get_type_hints(shape)
    except (NameError, AttributeError):  # Hook code defines its types only for the type checker.
        return shape.__annotations__


def _server() -> Iterator[str]:
    yield "## MCP tools\n\n[The server](scripting.md#mcp) has more on replies, limits and errors.\n"
    yield "| Tool | Writes | Description |\n|---|---|---|"
    for tool in anyio.run(server.build(Project(".")).list_tools):
        writes = "no" if tool.annotations and tool.annotations.read_only_hint else "yes"
        yield f"| `{_signature(tool)}` | {writes} | {tool.description} |"
    yield "\n## MCP resources\n\n| URI | Holds |\n|---|---|"
    for uri, action in resources.RESOURCES.items():
        yield f"| `{uri}` | {' '.join((action.__doc__ or '').split())} |"
    yield ""


def _signature(tool: Tool) -> str:
    fields: dict[str, Any] = tool.input_schema.get("properties", {})
    shown = [f"{n}={f['default']!r}" if "default" in f else n for n, f in fields.items()]
    return f"{tool.name}({', '.join(shown)})"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
