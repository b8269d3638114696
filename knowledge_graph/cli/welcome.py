"""What an install ends with: what changed, what was learned, and what to do next."""

from __future__ import annotations

import sys
import textwrap
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from knowledge_graph.cli.options import Report
from knowledge_graph.cli.output import arrow, bold, coloured, dim, say, show_diff, table
from knowledge_graph.core.phrases import counted
from knowledge_graph.installer.wiring import CODEX_HOOKS, CODEX_SKILL_FOLDER, SKILL_FOLDER
from knowledge_graph.runtime.text import tokens
from knowledge_graph.sessions import switch

if TYPE_CHECKING:  # A dry run needs no miners, and they load slowly.
    from knowledge_graph.installer.learning import Findings
    from knowledge_graph.mining.cochange import PairReport
    from knowledge_graph.tasks import init


@contextmanager
def progress_bar(steps: int) -> Iterator[Callable[[str], None]]:
    """Gives a function to call as each step starts. Only a terminal sees the bar."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TimeElapsedColumn

    columns = (BarColumn(20), TimeElapsedColumn(), "{task.description}")
    hidden = not sys.stderr.isatty()
    with Progress(*columns, console=Console(stderr=True), transient=True, disable=hidden) as bar:
        task = bar.add_task("", total=steps + 1)
        yield lambda label: bar.update(task, advance=1, description=label)


def show(report: Report) -> None:
    if report["dry_run"]:
        show_diff(report["diff"])
        say("Nothing was changed." if report["changes"] else "Already current.")
        return
    _show_changes(report)
    say()
    if report["learned"]:
        _show_learned(report["learned"])
    if report["init"]:
        _show_written(report["init"])
    if report["background"]:
        say("Indexing carries on in the background. Rules and `kg why` work already.")
    if report["changes"] and report["upgrade"] and not _needs_codex_review(report):
        say("Agents get the changes in their next session.")
    elif report["changes"]:
        say()
        is_here = Path.cwd().resolve().is_relative_to(report["project"])
        say(bold("Next" if is_here else "Next, in that folder"))
        table(_next_steps(report))
        if report["transcripts"]:
            say()
            say(dim(textwrap.fill(switch.ON, 80, break_on_hyphens=False)))
    elif not (report["learned"] or report["local"]):
        say("`kg init` waits for the history, then writes first rules.")
    for warning in _warnings(report):
        say(coloured("Note:", "yellow"), warning)


def _show_changes(report: Report) -> None:
    if not report["changes"]:
        say(bold("Already current"), "in", report["project"])
        return
    done = "Upgraded" if report["upgrade"] else "Installed"
    say(bold(done), "in", report["project"], *["(for you alone)"] * report["local"])
    for action, label in (("edit", "updated"), ("create", "created")):
        if paths := [each["path"] for each in report["changes"] if each["action"] == action]:
            lines = textwrap.wrap(_listed(paths), 70, break_on_hyphens=False)
            table([(dim(label), lines[0]), *(("", line) for line in lines[1:])])
    if report["replaces_shell_tool"]:
        say("Replaced the shell tool's hooks, scripts and server. Its nodes and events are kept.")


def _show_learned(learned: Findings) -> None:
    commits = counted(learned["commits"], "commit")
    if learned["pairs"]:
        say(bold(f"Learned from {commits}"), "which files change together, such as")
        table([_pair_row(pair) for pair in learned["pairs"]])
    elif learned["commits"]:
        say(f"Read {commits}. No files change together steadily yet.")
    else:
        say("No git history yet. It will learn from commits and from agents' edits as they come.")
    if learned["shallow"]:
        say("This clone is shallow: after `git fetch --unshallow` there is more to learn.")
    if learned["rules"]:
        rules, nodes = counted(learned["rules"], "rule"), counted(learned["nodes"], "file")
        say(
            bold(f"Found {rules}"),
            f"in {nodes}",
            f"({counted(learned['prohibitions'], 'prohibition')})",
        )


def _pair_row(pair: PairReport) -> tuple[object, ...]:
    return dim(f"{pair['together']} of {pair['total']} times"), arrow(pair["path"], pair["partner"])


def _show_written(written: init.Report) -> None:
    if not written["rules"]:
        say("Wrote no rules: a rule needs strong evidence, and history has none to add.")
        return
    rules, nodes = counted(len(written["rules"]), "rule"), counted(len(written["nodes"]), "file")
    say(bold(f"Wrote {rules}"), f"in {nodes}, each citing a commit, such as")
    first = written["rules"][0]
    say(dim(f"  {first['path']}:"), tokens.shorten(first["text"], 40))


def _next_steps(report: Report) -> list[tuple[str, object]]:
    learned = report["learned"]
    steps = []
    if not (learned or report["local"] or report["init"]):
        steps.append(("kg init", "wait for the history, then write first rules"))
    elif learned and learned["pairs"]:
        steps.append(("kg predict FILE", "what else to change, and why"))
        if not report["init"] and not report["local"]:
            steps.append(("kg init", "write the strongest findings down as rules"))
    if hosts := [host for host in report["hosts"] if host != "codex"]:
        steps.append((", ".join(hosts), "start a new session, and trust the folder if asked"))
    if report["init"] and learned["pairs"] and "claude" in report["hosts"]:
        steps.append(("/knowledge-graph init", "there, to have rules worded from past fixes"))
    if _needs_codex_review(report):
        steps.append(("codex", "trust the folder and approve our hooks when asked"))
    if report["local"]:
        steps.append(("kg uninstall", "undo it; or share it with `kg install --shared`"))
    elif learned is None or learned["commits"]:
        steps.append(("git status", "review and commit, to share it; `kg uninstall` undoes it"))
    return [(command, dim(purpose)) for command, purpose in steps]


def _needs_codex_review(report: Report) -> bool:
    return any(change["path"] == CODEX_HOOKS for change in report["changes"])


def _warnings(report: Report) -> list[str]:
    warnings = list(report["learned"]["problems"][:3]) if report["learned"] else []
    warnings += report.get("limits", [])
    if report["ignored"] and report["changes"]:
        warnings.append(f"git ignores {_listed(report['ignored'])}; teammates will not get them.")
    if report["init"] and (nodes := report["init"]["ignored"]):
        warnings.append(f"git ignores {_listed(nodes)}; teammates will not get those rules.")
    if report["left_out"] and report["changes"]:
        warnings.append(f"git tracks {_listed(report['left_out'])}, so we are not set up there.")
    if report["packed"] and report["changes"]:
        warnings.append(f"npm would pack {_listed(report['packed'])}; add them to .npmignore.")
    if report["paused"]:
        warnings.append("this project is paused until `kg resume`.")
    return warnings


def _listed(paths: list[str]) -> str:
    folders = (f"{SKILL_FOLDER}/", f"{CODEX_SKILL_FOLDER}/")
    shown = {next(filter(path.startswith, folders), path) for path in paths}
    return ", ".join(sorted(shown))
