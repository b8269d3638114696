from functools import partial
from typing import get_args

import click

from knowledge_graph.cli.check_options import check_options
from knowledge_graph.cli.entries import (
    anchor_option,
    anchor_places,
    show_record,
    show_similar,
    warn_if_unwired,
    worded_option,
)
from knowledge_graph.cli.options import ANY_PATH, in_project, project_path, reports
from knowledge_graph.cli.output import say
from knowledge_graph.core import tree
from knowledge_graph.entries import markup
from knowledge_graph.entries.model import Section
from knowledge_graph.lifecycle import entry_actions, entry_messages, quoted_rules
from knowledge_graph.runtime.project import Project
from knowledge_graph.tasks import check_trials


class Report(entry_messages.Saved):
    ignored: bool  # whether git ignores its node


def show(entry: Report) -> None:
    say(entry_messages.saved(entry))
    if entry["ignored"]:
        say(f"  Git ignores that file. For teammates to get it: git add -f {entry['path']}")
    show_record(entry)
    show_similar(entry)


@click.command("remember")
@click.argument("text")
@click.option(
    "--in",
    "modules",
    metavar="MODULE",
    type=ANY_PATH,
    multiple=True,
    help="The folder it is about (the root). Give several for one path-scoped rule.",
)
@click.option("--evidence", metavar="REV", multiple=True, help="A commit that shows why.")
@click.option(
    "--section",
    type=click.Choice(get_args(Section)),
    help="Its heading, if the wording does not show it.",
)
@check_options
@anchor_option
@click.option("--candidate", is_flag=True, help="Keep it for review instead of writing it.")
@click.option("--local", is_flag=True, help="Put it in force for you alone, in no tracked file.")
@click.option("--said", metavar="WORDS", help="Local if the user typed this, else a candidate.")
@click.option("--replaces", metavar="ID", default="", help="The rule or candidate it rewords.")
@worded_option
@reports(show)
@in_project
def command(
    project: Project,
    text: str,
    modules: tuple[str, ...],
    evidence: tuple[str, ...],
    section: Section | None,
    meta: dict[str, str],
    anchors: tuple[str, ...],
    candidate: bool,
    local: bool,
    said: str | None,
    replaces: str,
    worded_by: str,
) -> Report:
    """Save a rule in a module's node.

    \b
    Example:
      kg remember 'Never compare tokens with ==: it leaks timing' --in src/auth --evidence a3f21b9
      kg remember 'Never turn off TLS checks' --pattern 'verify=False' --enforce
      kg remember 'Use pnpm, not npm' --command 'npm install' --command 'npm i' --enforce
      kg remember 'Stubs are generated from the schema' --when 'schema/**' --run 'make stubs'
    """
    if local and candidate:
        raise click.UsageError("A local rule is in force and a candidate is not: choose one.")
    if said is None:
        save = partial(entry_actions.remember, project, text, candidate=candidate, local=local)
    elif candidate:
        raise click.UsageError("--said decides by itself whether it is a candidate: give only one.")
    else:
        save = partial(quoted_rules.remember, project, text, said)
    saved = save(
        [project_path(project, module) for module in modules],
        evidence=evidence,
        section=section,
        replaces=replaces,
        meta=meta | ({markup.WORDED_BY: worded_by} if worded_by == markup.AGENT else {}),
        places=anchor_places(project, anchors),
    )
    if meta:
        warn_if_unwired(project)
    is_ignored = saved["status"] == "admitted" and tree.is_ignored(project, saved["path"])
    return {**check_trials.with_trial(project, saved), "ignored": is_ignored}
