from collections.abc import Iterator

import click

from knowledge_graph.cli.options import ANY_PATH, Report, in_project, project_path, reports
from knowledge_graph.cli.output import bold, dim, say
from knowledge_graph.core.phrases import counted, day
from knowledge_graph.runtime.project import ROOT_MODULE, Project
from knowledge_graph.tasks import evidence


def show(report: Report) -> None:
    name = "The whole project" if report["module"] == ROOT_MODULE else report["module"]
    say(bold(f"{name}:"), counted(report["commits"], "commit"))
    for kind, title, lines in (
        ("reverts", "Reverts", _commit),
        ("fixes", "Fixes", _commit),
        ("companions", "Changes together", _companion),
        ("failures", "Failures on this machine", _failure),
        ("rules", "Decided already", _rule),
    ):
        if report[kind]:
            say()
            say(bold(title))
        for line in (line for each in report[kind] for line in lines(each)):
            say(" ", line)
    if not any(report[kind] for kind in ("reverts", "fixes", "companions", "failures")):
        say("No evidence for a rule: no revert, fix, steady companion or failure.")


def _commit(commit: Report) -> Iterator[str]:
    yield f"{commit['commit']} {day(commit['time'])} {commit['subject']}"
    if commit["reason"]:
        yield f"  {commit['reason']}"
    yield dim(f"  {', '.join(commit['files'])}")


def _companion(pair: Report) -> Iterator[str]:
    count = f"{pair['together']} of {pair['total']}"
    yield f"{pair['commits'][0]} {pair['path']} → {pair['partner']} ({count})"


def _failure(failure: Report) -> Iterator[str]:
    yield f"{counted(failure['times'], 'time')}: {failure['error']}"
    if failure["command"]:
        yield dim(f"  {failure['command']}")


def _rule(rule: Report) -> Iterator[str]:
    reason = f" (withdrawn: {rule['meta']['reason']})" if rule["status"] == "withdrawn" else ""
    yield f"{rule['id']} {rule['text']}{reason}"


@click.command("evidence")
@click.argument("module", type=ANY_PATH)
@click.option("--limit", type=click.IntRange(1), default=8, help="How many of each kind (8).")
@reports(show)
@in_project
def command(project: Project, module: str, limit: int) -> Report:
    """Show a module's reverts, fixes, companions and failures: what a rule could cite.

    \b
    Example:
      kg evidence src/auth
    """
    return evidence.report(project, project_path(project, module), limit)
