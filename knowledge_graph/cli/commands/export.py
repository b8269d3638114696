import click

from knowledge_graph.cli.options import ANY_PATH, in_project, reports
from knowledge_graph.cli.output import coloured, dim, say
from knowledge_graph.core.phrases import counted
from knowledge_graph.runtime.project import Project
from knowledge_graph.sharing import exporting


def show(report: exporting.Exported) -> None:
    counts = report["counts"]
    held = [counted(count, part.removesuffix("s")) for part, count in counts.items() if count]
    say(f"Exported {', '.join(held) or 'no entries'} to {report['path']}")
    for refusal in report["refused"]:
        say(coloured("Left out:", "yellow"), refusal)
    private = {"personal note": report["personal"], "candidate": counts["candidates"]}
    if named := [counted(count, noun) for noun, count in private.items() if count]:
        say(f"It holds {' and '.join(named)}. To give it to someone else, use --no-private.")
    if report["prose"]:
        say(dim("What you wrote in nodes yourself is not in it: those files carry it."))


@click.command("export")
@click.argument("target", metavar="FILE", type=ANY_PATH)
@click.option("--format", "form", type=click.Choice(exporting.FORMATS), help="If not by its name.")
@click.option("--no-private", is_flag=True, help="Leave out all that git does not hold.")
@click.option("--skip-refused", is_flag=True, help="Leave out what is broken or holds a secret.")
@reports(show)
@in_project
def command(
    project: Project, target: str, form: str | None, no_private: bool, skip_refused: bool
) -> exporting.Exported:
    """Write rules, notes, candidates, withdrawals and links as JSON, or as an Obsidian vault.

    A folder, or a name with no extension, gets the vault. `kg import` reads either back.

    \b
    Examples:
      kg export knowledge.json
      kg export ~/vaults/shop --no-private
    """
    if target == "-":
        if form == "markdown":
            raise click.UsageError("Only JSON can be printed. Name a folder for the Markdown.")
        found = exporting.checked(project, not no_private, skip_refused)
        click.echo(exporting.text_of(found), nl=False)
        raise click.exceptions.Exit
    return exporting.export(project, target, form or "", not no_private, skip_refused)
