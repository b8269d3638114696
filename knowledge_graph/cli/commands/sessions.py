from typing import Any

import click

from knowledge_graph.cli import past
from knowledge_graph.cli.options import Report, in_project, reports
from knowledge_graph.cli.output import bold, dim, say, table
from knowledge_graph.core import dates
from knowledge_graph.core.phrases import counted, minute
from knowledge_graph.runtime.project import Project
from knowledge_graph.runtime.text import tokens
from knowledge_graph.sessions import catalog, switch, wording
from knowledge_graph.sessions.reports import Contents, Listing


class Sessions(click.Group):
    """Runs `show` when no command is named, so that `kg sessions` and `kg sessions ID` work."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        named = args and args[0] in (*self.commands, *ctx.help_option_names)
        return super().parse_args(ctx, args if named else ["show", *args])


@click.group("sessions", cls=Sessions)
def command() -> None:
    """List past sessions, or show one. `kg sessions show --help` has the options.

    \b
    Examples:
      kg sessions --since 1w
      kg sessions 57b39f99 --summary
      kg sessions forget 57b39f99
    """


def _show(report: Any) -> None:
    if "sessions" in report:
        _show_list(report)
    else:
        _show_session(report)
    past.show_remarks(report)


def _show_list(report: Listing) -> None:
    sessions = report["sessions"]
    if report["reading"] and not sessions:
        say(wording.NO_SESSIONS)
    mixed = len({each["project"] for each in sessions}) > 1
    rows = [
        (
            bold(each["short"]),
            dim(minute(each["ended"])),
            each["host"],
            dim(each["project"] if mixed else each["branch"]),
            tokens.shorten(each["goal"], 18),
        )
        for each in sessions
    ]
    table(rows, indent=0)


def _show_session(report: Contents) -> None:
    facts = (report["host"], report["branch"], minute(report["started"]))
    say(bold(report["session"]), dim(f"{', '.join(filter(None, facts))}, {report['length']} turns"))
    say(wording.summary(report["summary"]))
    for turn in report["turns"]:
        say()
        say(dim(turn["turn"]), bold(turn["role"]), turn["text"].replace("\n", "\n  "))


@command.command("show")
@click.argument("session", metavar="[ID]", required=False)
@click.option("--summary", is_flag=True, help="Leave out the session's turns.")
@click.option("--from", "start", type=click.IntRange(1), default=1, help="The first turn to show.")
@click.option("--limit", type=click.IntRange(0), help="Sessions (20) or turns (all); 0 for all.")
@past.all_projects_option
@reports(_show)
@past.in_period
@in_project
def show(
    project: Project,
    session: str | None,
    summary: bool,
    start: int,
    limit: int | None,
    period: dates.Period,
    all_projects: bool,
) -> Report:
    """List sessions, the latest first, or show the one whose id starts with ID."""
    if not session:
        return catalog.listing(project, 20 if limit is None else limit, period, all_projects)
    found = catalog.read(project, session, start, 1 if summary else limit or 0, all_projects)
    return found | {"turns": []} if summary else found


def _show_forgotten(report: Report) -> None:
    count = counted(len(report["forgotten"]), "session")
    say(f"Forgot {count}. The hosts' own transcripts were left alone.")


@command.command("forget")
@click.argument("sessions", metavar="ID…", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Every session of this project so far.")
@reports(_show_forgotten)
@in_project
def forget(project: Project, sessions: tuple[str, ...], everything: bool) -> Report:
    """Erase sessions and their handoffs, and never read them again."""
    if bool(sessions) == everything:
        raise click.UsageError("Name the sessions to forget, or pass --all.")
    from knowledge_graph.sessions import forgetting  # It loads the whole lifecycle.

    return {"forgotten": forgetting.forget(project, sessions)}


@command.command("off")
@reports(lambda _: say("No project's transcripts are read now, and their index is erased."))
def off() -> Report:
    """Stop reading transcripts in all your projects, and erase their index."""
    switch.set_reading(False)
    return {"reading": False}


@command.command("on")
@reports(lambda _: say("Transcripts are read again, from the next refresh or recall on."))
def on() -> Report:
    """Read transcripts again."""
    switch.set_reading(True)
    return {"reading": True}
