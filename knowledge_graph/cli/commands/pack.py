import functools
from typing import Any

import click

from knowledge_graph.cli import packs
from knowledge_graph.cli.options import ANY_PATH, Action, in_project, project_path, reports
from knowledge_graph.cli.output import say
from knowledge_graph.packs import flags
from knowledge_graph.runtime.project import Project
from knowledge_graph.sharing.packs import lifecycle, publishing
from knowledge_graph.sharing.packs.lifecycle import Broken, Consent, Listed
from knowledge_graph.sharing.packs.plans import Plan


@click.group("pack")
def command() -> None:
    """Share signed sets of entries, or skills, between repositories.

    \b
    Examples:
      kg pack publish team-style --all --to git@example.com:team/packs.git
      kg pack add git@example.com:team/packs.git
    """


@command.command("publish")
@click.argument("name")
@click.argument("ids", metavar="[ID…]", nargs=-1)
@click.option("--to", required=True, metavar="URL|FOLDER", type=ANY_PATH, help="Where it goes.")
@click.option("--in", "modules", multiple=True, metavar="MODULE", help="The rules in and below it.")
@click.option("--tag", "tags", multiple=True, help="The project's notes with this tag.")
@click.option("--all", "everything", is_flag=True, help="All the project's rules and notes.")
@click.option("--skill", type=click.Path(exists=True, file_okay=False), help="A skill's folder.")
@click.option("--description", default="", help="A line for those who add it.")
@click.option("--key", metavar="FILE", type=ANY_PATH, help="The SSH key, if not your usual one.")
@reports(packs.show_published)
@in_project
def publish(
    project: Project,
    name: str,
    ids: tuple[str, ...],
    to: str,
    modules: tuple[str, ...],
    tags: tuple[str, ...],
    everything: bool,
    skill: str | None,
    description: str,
    key: str | None,
) -> publishing.Published:
    """Sign admitted entries or a skill, and push them or write them to a folder.

    With nothing named, it publishes the last release's entries as they now read.

    \b
    Example:
      kg pack publish auth-rules --in src/auth --tag security --to ../packs
    """
    inside = [project_path(project, module) for module in modules]
    chosen = publishing.Selection(ids, inside, tags, everything, skill or "")
    return publishing.publish(project, name, to, chosen, description, key)


def _consenting(action: Action) -> Action:
    """Add the options that apply a plan, and pass them as `consent`."""
    names = click.Choice(list(flags.MEANINGS))

    @click.option("--yes", is_flag=True, help="Apply the plan.")
    @click.option("--accept", multiple=True, type=names, metavar="FLAG", help="Accept a flag.")
    @click.option("--digest", default="", help="Refuse any other release than this one.")
    @click.option("--force", is_flag=True, help="Overwrite a skill's files that you edited.")
    @functools.wraps(action)
    def run(yes: bool, accept: tuple[str, ...], digest: str, force: bool, **others: Any) -> Any:
        return action(consent=Consent(yes, accept, digest, force), **others)

    return run


def _has_failed(plan: Plan | Broken) -> bool:
    return "unaccepted" in plan or "problem" in plan


@command.command("add")
@click.argument("source", metavar="URL|FOLDER", type=ANY_PATH)
@click.option("--ref", default="", help="A branch, a tag or a full commit hash.")
@click.option("--path", metavar="FOLDER", help="Which pack or skill, if the source has several.")
@click.option("--diff", is_flag=True, help="Show every line of it.")
@_consenting
@reports(packs.show_plan, _has_failed)
@in_project
def add(
    project: Project, source: str, ref: str, path: str | None, diff: bool, consent: Consent
) -> Plan:
    """Show what a pack or skill holds and what to look at. With --yes, pin it in this project.

    \b
    Example:
      kg pack add ../packs --path auth-rules --accept credential-path --yes
    """
    return lifecycle.add(project, source, ref, path, consent)


@command.command("update")
@click.argument("name", default="")
@click.option("--ref", help="Follow this branch, tag or commit from now on.")
@_consenting
@reports(packs.show_plans, lambda report: any(map(_has_failed, report["packs"])))
@in_project
def update(
    project: Project, name: str, ref: str | None, consent: Consent
) -> dict[str, list[Plan | Broken]]:
    """Show what has changed in one pack, or in all, as a diff. Only --yes applies it.

    \b
    Example:
      kg pack update auth-rules --yes
    """
    if name:
        return {"packs": [lifecycle.update(project, name, ref, consent)]}
    if ref is not None or consent != Consent(consent.yes):
        raise click.UsageError("--ref, --accept, --digest and --force are about one pack: name it.")
    return {"packs": lifecycle.update_all(project, consent)}


@command.command("list")
@reports(packs.show_list)
@in_project
def list_(project: Project) -> dict[str, list[Listed | Broken]]:
    """List this project's packs, verifying each. Needs no network.

    \b
    Example:
      kg pack list --jq '.packs[] | select(.verified | not) | .name'
    """
    return {"packs": lifecycle.listed(project)}


@command.command("remove")
@click.argument("name")
@click.option("--force", is_flag=True, help="Also remove a skill's files that you edited.")
@reports(lambda report: say(f"Removed {report['removed']}. Entries that you admitted stay."))
@in_project
def remove(project: Project, name: str, force: bool) -> dict[str, str]:
    """Remove a pack, with its skill and its candidates.

    \b
    Example:
      kg pack remove auth-rules
    """
    return lifecycle.remove(project, name, force)
