import click

from knowledge_graph.cli.entries import show_stale, show_written
from knowledge_graph.cli.options import in_project, reports
from knowledge_graph.cli.output import arrow, bold, dim, say, table
from knowledge_graph.core.phrases import counted
from knowledge_graph.mining.cochange import PairReport
from knowledge_graph.mining.sequences import SequenceReport
from knowledge_graph.runtime.project import Project
from knowledge_graph.tasks import update


def show(report: update.Report) -> None:
    show_written(report)
    if report["moved"]:
        say(f"Followed the moved code of {counted(len(report['moved']), 'rule')}.")
    gates = report["gates"]
    say(
        dim(
            f"Gates: a revert that still stands, or files that went together in "
            f"{gates['together']} commits and {gates['share']:.0%} of the time."
        )
    )
    if inferred := [(name, text) for name, text in _inference(report) if text]:
        say(bold("Also inferred"), dim("(each command shows more)"))
        table(inferred)
    show_stale(report["decay"]["rules"])
    if report["candidates"]:
        say(bold(f"{counted(len(report['candidates']), 'candidate')} to review:"), "kg review")


def _inference(report: update.Report) -> list[tuple[str, str]]:
    """The best result of each kind, under the name of the command that shows the rest."""
    pairs = [arrow(p["path"], p["partner"]) + _share(p) for p in report["cochange"]]
    orders = [f"read {s['read']} → edit {s['write']}{_share(s)}" for s in report["sequences"]]
    hits = report["backtest"]["modules"]["hit_at_3"]
    counts = report["decay"]["counts"].items()
    verdicts = [f"{name.replace('-', ' ')}: {counted(n, 'rule')}" for name, n in counts if n]
    return [
        ("kg cochange", "".join(pairs[:1])),
        ("kg sequences", "".join(orders[:1])),
        ("kg backtest", "" if hits is None else f"a right module in the first three: {hits:.0%}"),
        ("kg decay", "; ".join(verdicts)),
    ]


def _share(found: PairReport | SequenceReport) -> str:
    return f" ({found['together']} of {found['total']})"


@click.command("update")
@click.option("--dry-run", is_flag=True, help="Show the diff and change nothing.")
@reports(show)
@in_project
def command(project: Project, dry_run: bool) -> update.Report:
    """Learn from recent work: write what git history proves, and keep the rest for review.

    Nothing from a conversation or a local failure is written until you admit it.

    \b
    Example:
      kg update --dry-run
    """
    return update.update(project, dry_run)
