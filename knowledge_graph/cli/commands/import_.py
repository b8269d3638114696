from collections import Counter
from pathlib import Path

import click

from knowledge_graph.cli.options import ANY_PATH, in_project, reports
from knowledge_graph.cli.output import bold, coloured, dim, say
from knowledge_graph.core.phrases import counted
from knowledge_graph.runtime.project import Project
from knowledge_graph.sharing import importing, sources
from knowledge_graph.sharing.importers import claude_code

_LISTED_NOTES = 15
_MARKS = {"add": "+", "replace": "~", "hold": "?", "differs": "!"}
_COLOURS = {"add": "green", "replace": "yellow", "hold": "yellow", "differs": "red"}
_CHANGES = {
    "add": ("Would add {}.", "Added {}."),
    "replace": ("Would replace {}.", "Replaced {}."),
    "hold": ("Would keep {} for review.", "Kept {} for `kg review`."),
}
_LEFT = {
    "same": "Already here: {}.",
    "withdrawn": "Withdrawn here, so left out: {}.",
    "differs": "Different here, so yours stay: {}. --replace takes the imported ones.",
}


def show(report: importing.Imported) -> None:
    _show_steps([step for step in report["plan"] if step["action"] in _MARKS])
    for refusal in report["refused"]:
        say(coloured("Left out:", "yellow"), refusal)
    for action, (planned, done) in _CHANGES.items():
        if what := _tally(report, action):
            say((planned if report["dry_run"] else done).format(what))
    for action, sentence in _LEFT.items():
        if what := _tally(report, action):
            say(sentence.format(what))
    if report["snapshot"]:
        say(f"To undo it: kg snapshot restore {report['snapshot']} --only own")
    elif not any(report["counts"][action] for action in _CHANGES):
        say("Nothing to import.")
    else:
        if any(step["kind"] == "note" and step["action"] == "add" for step in report["plan"]):
            say("Notes go into the repository, for the team. --personal keeps them to yourself.")
        say(f"Read as {report['format']}. Nothing was changed: run it with --yes to go ahead.")


def _show_steps(steps: list[importing.PlannedStep]) -> None:
    """Every rule is shown, since an agent will be told it unasked."""
    seen: Counter[str] = Counter()
    for step in steps:
        action = step["action"]
        seen[action] += step["kind"].endswith("note")
        if seen[action] <= _LISTED_NOTES or not step["kind"].endswith("note"):
            where = "; ".join(filter(None, (step["path"], step["remark"]))) or step["id"]
            mark = coloured(_MARKS[action], _COLOURS[action])
            say(mark, bold(f"{step['kind']}:"), step["text"], dim(f"({where})"))
    if more := sum(max(0, count - _LISTED_NOTES) for count in seen.values()):
        say(dim(f"… and {counted(more, 'more note')}. --json lists all."))


def _tally(report: importing.Imported, action: str) -> str:
    kinds = Counter(step["kind"] for step in report["plan"] if step["action"] == action)
    return ", ".join(counted(count, kind) for kind, count in kinds.items())


@click.command("import")
@click.argument("source", metavar="FILE", type=ANY_PATH, required=False)
@click.option("--yes", is_flag=True, help="Carry out the plan.")
@click.option("--from", "form", type=click.Choice(sources.FORMATS), help="If it is not recognised.")
@click.option("--personal", is_flag=True, help="Keep the notes to yourself, out of the project.")
@click.option("--into", default="", metavar="FOLDER", help="A folder among the notes to fill.")
@click.option("--replace", is_flag=True, help="Where an entry differs, take the imported one.")
@click.option("--skip-refused", is_flag=True, help="Leave out what is broken or holds a secret.")
@reports(show)
@in_project
def command(
    project: Project,
    source: str | None,
    yes: bool,
    form: str | None,
    personal: bool,
    into: str,
    replace: bool,
    skip_refused: bool,
) -> importing.Imported:
    """Read an export, a folder of Markdown, GitHub's review comments, or the memory of Claude
    Code, Cursor, Mem0 or the MCP memory server. It shows a plan, and writes only with --yes: all
    of it, or nothing. FILE may be - for standard input.

    \b
    Examples:
      kg import knowledge.json --yes
      kg import ~/vault --personal
      kg import --from claude-code
      gh api repos/OWNER/REPO/pulls/comments --paginate | kg import - --yes
    """
    options = importing.Options(form or "", personal, into, replace, skip_refused)
    return importing.run(project, _located(project, source, form), options, yes)


def _located(project: Project, source: str | None, form: str | None) -> Path:
    if source:
        return Path(source).expanduser()
    if form == "claude-code":
        return claude_code.folder_of(project)
    if form == "cursor":
        return Path(project.root)
    raise click.UsageError("Name a file or folder, or pass --from claude-code or --from cursor.")
