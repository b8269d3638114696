"""The `kg` command: finds the subcommand, and turns expected failures into one line."""

import atexit
import gc
import importlib
import io
import os
import sqlite3
import sys
from typing import TYPE_CHECKING, Any

import click

from knowledge_graph import __version__
from knowledge_graph.cli import commands
from knowledge_graph.cli.contents import GROUPS, SUMMARIES
from knowledge_graph.cli.options import project_option
from knowledge_graph.cli.output import clean
from knowledge_graph.core import journal
from knowledge_graph.core.errors import EXPECTED
from knowledge_graph.runtime import userdata

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

_DISK_FAULTS = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY", "SQLITE_CANTOPEN")
_OBJECTS_PER_COLLECTION = 50_000


class Commands(click.Group):
    """Imports only the command that was asked for, so that each starts quickly."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        names = (name.removesuffix(".py") for name in os.listdir(commands.__path__[0]))
        # `import_.py` defines `import`, which Python would not take as a module's name.
        return sorted(name.rstrip("_") for name in names if name[0].isalpha())

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        module = "import_" if cmd_name == "import" else cmd_name
        found: click.Command = importlib.import_module(f"{commands.__name__}.{module}").command
        return found

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        try:
            return super().resolve_command(ctx, args)
        except click.NoSuchCommand as error:  # click looks for near names among those loaded.
            raise click.NoSuchCommand(args[0], possibilities=SUMMARIES, ctx=ctx) from error

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, SUMMARIES))
        for title, group in GROUPS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), text) for name, text in group.items()])

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list["CompletionItem"]:
        from click.shell_completion import CompletionItem

        names = [name for name in SUMMARIES if name.startswith(incomplete)]
        options = click.Command.shell_complete(self, ctx, incomplete)
        return [CompletionItem(name, help=SUMMARIES[name]) for name in names] + options

    def invoke(self, ctx: click.Context) -> Any:
        try:
            journal.finish()
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly when a pager or `head` has had enough.
        except EXPECTED as error:
            raise click.ClickException(clean(_with_sandbox_advice(_explain(error)))) from error


def _explain(error: Exception) -> str:
    if isinstance(error, sqlite3.DatabaseError):
        if getattr(error, "sqlite_errorname", "").startswith(_DISK_FAULTS):
            return (
                f"the index could not be written ({error}): the disk is full, or the folder is "
                "read-only. Your files are whole; put that right and run this again."
            )
        return f"the index could not be used ({error}). It is only a cache: run `kg refresh`."
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return str(error)


def _with_sandbox_advice(message: str) -> str:
    """The hosts' sandboxes let commands write only in the project. The server runs outside them."""
    folder = present = userdata.folder()
    while not os.path.exists(present) and present != os.path.dirname(present):
        present = os.path.dirname(present)
    if present not in message or os.access(present, os.W_OK):
        return message
    return (
        f"{message}\nIn a sandbox, save through the MCP tools instead: kg_handoff, or kg_remember "
        f"with a title and personal. Or allow writes to {folder}: `sandbox.filesystem.allowWrite` "
        "in Claude Code's settings, `sandbox_workspace_write.writable_roots` in Codex's."
    )


@click.group("kg", cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@project_option
@click.version_option(__version__, prog_name="knowledge-graph")
def cli(project: str | None) -> None:
    """Memory for coding agents that lives in the repository.

    Each command explains itself, with examples: kg query --help
    """


def _restart_in_utf8() -> None:
    """Under an older locale, Python cannot open every file that git names."""
    arguments = [each.encode("utf-8", "surrogateescape") for each in sys.orig_argv[1:]]
    os.execv(sys.executable, [os.fsencode(sys.executable), b"-X", b"utf8", *arguments])


def main() -> None:
    if sys.getfilesystemencoding() != "utf-8" and "utf8" not in sys._xoptions:
        _restart_in_utf8()
    # Most objects come from imports and last to the end, so looking for garbage in them is waste.
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    atexit.register(gc.freeze)
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    cli(prog_name="kg")
