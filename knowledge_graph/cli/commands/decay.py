import click

from knowledge_graph.cli.entries import STALE_ADVICE, show_flagged
from knowledge_graph.cli.options import in_project, reports
from knowledge_graph.cli.output import bold, dim, say
from knowledge_graph.freshness import decay
from knowledge_graph.runtime.project import Project


def show(report: decay.Report) -> None:
    if not report["rules"]:
        say("There is no rule of ours to judge. `kg init` and `kg remember` write them.")
        return
    for verdict, count in report["counts"].items():
        if count:
            say(bold(f"{verdict.replace('-', ' ').capitalize()}: {count}"))
        for rule in report["rules"]:
            is_news = rule["sessions"]["given"] or verdict == "stale"
            if rule["verdict"] == verdict and is_news:
                show_flagged(rule, rule["observation"])
    rest = (rule for rule in report["rules"] if rule["verdict"] != "stale")
    if unused := sum(not rule["sessions"]["given"] for rule in rest):
        say(f"  {unused} not yet given to a session on this machine")
    if report["counts"]["stale"]:
        say(f"\n{STALE_ADVICE}")
    if any(rule["sessions"]["given"] for rule in report["rules"]):
        say(dim("Counts are what this machine observed. They show no cause."))


@click.command("decay")
@reports(show)
@in_project
def command(project: Project) -> decay.Report:
    """Sort rules into stale, ineffective, effective, and those with too little evidence.

    A rule is stale if its code has changed or gone, and ineffective if its failure came back in
    sessions that were given it.

    \b
    Example:
      kg decay --jq '.rules[] | select(.verdict == "stale") | .id'
    """
    return decay.report(project)
