import click

from knowledge_graph.cli.happenings import detail, verb
from knowledge_graph.cli.options import in_project, reports
from knowledge_graph.cli.output import bold, coloured, dim, say, table
from knowledge_graph.core.phrases import counted, moment
from knowledge_graph.runtime import events
from knowledge_graph.runtime.project import ROOT_MODULE, Project
from knowledge_graph.tasks import recap, status


def show(report: status.Report) -> None:
    say(status.headline(report))
    for warning in status.warnings(report):
        say(coloured(warning, "yellow"))
    _show_recap(report["recap"])
    _section(status.BUSIEST, list(map(_row, status.busiest(report))))
    _section(
        "What to write next: asked, and not covered",
        [(f"{topic['count']}×", topic["question"]) for topic in report["unanswered"]],
    )
    say()
    event, fault = report["last_event"], report["last_fault"]
    rows = [
        ("Injected", status.injected(report)),
        ("Last event", _event(event) if event else "none"),
        (
            "Last fault",
            f"{moment(fault['t'])} {fault['where']}: {fault['error']}" if fault else "none",
        ),
    ]
    table([(bold(name), text) for name, text in rows], indent=0)


def _show_recap(found: recap.Report) -> None:
    say()
    say(bold(f"What it did in the last {counted(found['days'], 'day')}"))
    if found["cost"]["times"] or not found["advice"]:
        table(recap.rows(found))
    if found["advice"]:
        say(f"  No rule has acted. {found['advice']}")


def _event(event: "events.Event") -> str:
    return f"{moment(event['t'])} {verb(event)} {event['p'] or detail(event)}"


def _row(each: status.ModuleReport) -> tuple[object, ...]:
    name = "(root)" if each["module"] == ROOT_MODULE else each["module"]
    return name, status.evidence(each), dim(each["node"])


def _section(title: str, rows: list[tuple[object, ...]]) -> None:
    if rows:
        say()
        say(bold(title))
        table(rows)


@click.command("status")
@click.option(
    "--days", type=click.IntRange(1, recap.MAX_DAYS), default=recap.WEEK, help="How far back (7)."
)
@reports(show)
@in_project
def command(project: Project, days: int) -> status.Report:
    """Show what is known, what the rules did lately, and whether the hooks are alive.

    \b
    Example:
      kg status --jq '.blind_spots[].module'
    """
    return status.report(project, days)
