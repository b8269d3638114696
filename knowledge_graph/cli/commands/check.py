import os

import click

from knowledge_graph.cli.options import ANY_PATH, in_project, project_path, reports
from knowledge_graph.cli.output import bold, coloured, dim, say
from knowledge_graph.core.errors import UserError
from knowledge_graph.core.phrases import counted
from knowledge_graph.guard import check
from knowledge_graph.runtime.guard.finding import ACCEPTED_FILE
from knowledge_graph.runtime.project import Project

_ESCAPES = {"%": "%25", "\r": "%0D", "\n": "%0A"}
_IN_MESSAGE = str.maketrans(_ESCAPES)
_IN_PROPERTY = str.maketrans(_ESCAPES | {":": "%3A", ",": "%2C"})


def show(report: check.Report) -> None:
    if report["shallow"]:
        say("This clone is shallow, so earlier fixes are unknown: git fetch --unshallow", err=True)
    if report["accepted"]:
        say(f"Accepted {', '.join(report['accepted'])}. Commit {ACCEPTED_FILE}.")
    if click.get_current_context().params["github"]:
        for each in report["findings"]:
            say(_annotation(each, report["folder"]))
        return
    for each in report["findings"]:
        level = coloured(f"{each['level']}:", "red" if each["level"] == "error" else "yellow")
        say(bold(f"{each['path']}:{each['line']}:"), level, each["message"], dim(f"[{each['id']}]"))
    if report["findings"]:
        say(dim("If one is deliberate, run this again with --accept ID."))
    else:
        is_whole = click.get_current_context().params["files"]
        say(f"No findings in {counted(report['files'], 'file' if is_whole else 'changed file')}.")


def _annotation(finding: check.FindingReport, folder: str) -> str:
    path = (folder + finding["path"]).translate(_IN_PROPERTY)
    place = f"file={path},line={finding['line']},title=kg check {finding['id']}"
    return f"::{finding['level']} {place}::{finding['message'].translate(_IN_MESSAGE)}"


@click.command("check")
@click.argument("files", nargs=-1, type=ANY_PATH)
@click.option("--staged", is_flag=True, help="Check only what is staged.")
@click.option("--base", metavar="REV", help="Check all that changed since REV branched off.")
@click.option("--strict", is_flag=True, help="Fail on advice too.")
@click.option("--github", is_flag=True, help="Print GitHub Actions annotations.")
@click.option("--accept", metavar="ID", multiple=True, help="Pass over this finding for good.")
@reports(show, failed=lambda report: any(each["level"] == "error" for each in report["findings"]))
@in_project
def command(
    project: Project,
    staged: bool,
    base: str | None,
    strict: bool,
    github: bool,
    accept: tuple[str, ...],
    files: tuple[str, ...],
) -> check.Report:
    """Check a change for broken rules, undone fixes and forgotten files.

    It checks the working tree, new files included. A broken rule exits 1; the rest is advice.
    FILES are checked whole against the rules' patterns, unless --staged is given and all of them
    are staged.

    \b
    Example:
      kg check --base origin/main --github
    """
    if staged and base is not None:
        raise click.UsageError("Give --staged or --base, not both.")
    if files and base is not None:
        raise click.UsageError("Give FILES or --base, not both.")
    # pre-commit names the files of the whole repository, which may hold more than the project.
    inside = [each for each in files if not staged or project.relative(each, os.getcwd())]
    paths = [project_path(project, each) for each in inside]
    for path in paths:
        if not (staged or os.path.isfile(project.path(path))):
            raise UserError(f"There is no file {path}. Nothing was checked.")
    return check.report(project, staged, base, strict, accept, paths)
