import sys
from typing import Any

import click

from knowledge_graph.cli import welcome
from knowledge_graph.cli.options import ANY_PATH, Report, chosen_project, reports
from knowledge_graph.core import changes
from knowledge_graph.core.phrases import items_in
from knowledge_graph.installer import (
    install,
    machine,
    requirements,
    setups,
    shell_tool,
    tool_cache,
    wiring,
)
from knowledge_graph.runtime.project import Project
from knowledge_graph.runtime.upkeep import background
from knowledge_graph.sessions import switch


def _leave_tool_cache() -> None:
    if tool_cache.holds_us():
        sys.exit(tool_cache.run_outside(sys.argv[1:]))


def _link_only(context: click.Context, _: click.Parameter, wanted: bool) -> None:
    """For the plugin, and for a launcher that found us on PATH and has no pointer yet."""
    if wanted:
        _leave_tool_cache()
        machine.link()
        click.echo("Hooks and the plugin now use this installation.")
        context.exit()


def _hosts(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> list[str]:
    return _host_names(",".join(given), option, context)


def _host_names(
    text: str, option: click.Parameter | None = None, context: click.Context | None = None
) -> list[str]:
    choice = click.Choice(list(wiring.HOSTS), case_sensitive=False)
    return [choice.convert(name, option, context) for name in items_in(text.replace(" ", ","))]


def _asked_for(project: Project) -> list[str]:
    """Only a person at a terminal is asked, and the install's record keeps the answer."""
    is_watched = sys.stdin.isatty() and sys.stdout.isatty()
    if not (offered := setups.to_offer(project) if is_watched else []):
        return []
    question = f"Which agents does your team use ({', '.join(wiring.HOSTS)})?"
    names: list[str] = click.prompt(question, ", ".join(offered), value_proc=_host_names, err=True)
    return names


@click.command("install")
@click.argument("folder", metavar="[PROJECT]", type=ANY_PATH, required=False)
@click.option("--init", is_flag=True, help="Also write first rules, where evidence is strong.")
@click.option("--dry-run", is_flag=True, help="Show the diff, and change nothing.")
@click.option(
    "--host",
    "hosts",
    metavar="NAME",
    multiple=True,
    callback=_hosts,
    help="claude, codex, copilot, cursor, gemini, opencode or qwen; repeat it for several. "
    "The default is the first two, and any whose config the project has.",
)
@click.option("--local/--shared", default=None, help="Whether to leave every tracked file alone.")
@click.option(
    "--transcripts/--no-transcripts",
    default=None,
    help="Whether to read your agents' transcripts for `kg recall`, in all your projects.",
)
@click.option("--project", hidden=True)
@click.option(
    "--no-project",
    is_flag=True,
    expose_value=False,
    callback=_link_only,
    help="Only make this installation the one that hooks and the plugin use.",
)
@reports(welcome.show)
def command(
    folder: str | None,
    project: str | None,
    init: bool,
    dry_run: bool,
    hosts: list[str],
    local: bool | None,
    transcripts: bool | None,
) -> Report:
    """Set up the hooks, the MCP server and the skill in a project. Run it again to upgrade.

    Our entries are merged into your files, and every file is checked before any is changed.

    \b
    Example:
      kg install ~/code/shop --init
    """
    chosen = chosen_project(folder or project)
    if not dry_run:
        _leave_tool_cache()
    hosts = hosts or ([] if dry_run else _asked_for(chosen))
    setup = setups.chosen(chosen, hosts, local)
    if init and setup.is_local:
        raise click.UsageError("--init writes nodes, which git would see; leave it or --local out.")
    report: dict[str, Any] = {
        "project": chosen.root,
        "dry_run": dry_run,
        "hosts": list(setup.hosts),
        "local": setup.is_local,
        "replaces_shell_tool": shell_tool.is_installed(chosen),
    }
    was_installed = install.was_installed_here(chosen)
    made = install.plan_install(chosen, setup) if dry_run else install.install(chosen, hosts, local)
    report |= changes.report(made)
    if dry_run:
        return report
    if transcripts is not None:
        switch.set_reading(transcripts)
    report |= {
        "upgrade": was_installed and not hosts and local is None,
        "paused": chosen.is_paused(),
        "transcripts": switch.is_on(chosen),
        "ignored": install.ignored_by_git(chosen),
        "left_out": install.left_out(chosen),
        "packed": install.packed_by_npm(chosen),
        "limits": requirements.limits(chosen),
    }
    return report | _first_look(chosen, init)


def _first_look(project: Project, init: bool) -> dict[str, Any]:
    from knowledge_graph.installer import learning
    from knowledge_graph.tasks import refresh

    with welcome.progress_bar(len(refresh.STEPS)) as on_step:
        is_current = learning.learn(project, on_step)
        try:
            # Rules need only the history, so they may be written though the rest was handed over.
            init = init and (is_current or learning.has_nearly_read_history(project))
            learned = learning.findings(project) if is_current or init else None
            written = learning.write_first_rules(project) if init else None
        finally:
            # Not before, or the rules would wait for its turns at the index.
            if not is_current:
                background.start(project)
    return {"learned": learned, "init": written, "background": not is_current}
