from functools import partial
from typing import cast

import click

from knowledge_graph.cli.options import ANY_PATH, in_project, path_or_id, reports
from knowledge_graph.cli.output import bold, dim, say, table
from knowledge_graph.core.phrases import counted, day
from knowledge_graph.entries import markup
from knowledge_graph.freshness.states import FreshnessJson
from knowledge_graph.lifecycle.entry_messages import headline, place
from knowledge_graph.packs import layout
from knowledge_graph.runtime.project import Project
from knowledge_graph.runtime.text import quoting, tokens
from knowledge_graph.tasks import why
from knowledge_graph.tasks.code_reasons import answers, wording
from knowledge_graph.tasks.code_reasons.reports import Report as CodeReport

_IN_USE = ("admitted", "local")
_ORIGINS = {
    "prose": "written by hand",
    "stated": "stated by a person",
    "history": "mined from git history",
    "conversation": "drawn from a conversation",
    "failure": "drawn from failures",
    "unknown": "of unknown origin",
}


def show(report: why.Report | CodeReport) -> None:
    if "notices" in report:
        say("\n".join(wording.lines(cast(CodeReport, report))))
        return
    entries = report["entries"]
    if len(entries) == 1:
        _show_one(entries[0])
    elif entries:
        table([_row(entry) for entry in entries], indent=0)
        say("\nFor an entry's evidence, history and use: kg why ID")
    else:
        say("No rule applies there yet. `kg evidence MODULE` shows what one could rest on.")


def _row(entry: why.Explained) -> tuple[str, ...]:
    cited = f" ({', '.join(entry['evidence'])})" if entry["evidence"] else ""
    where = place(entry) if entry["status"] in _IN_USE else entry["status"]
    flag = "[stale] " * bool(entry["freshness"] and entry["freshness"]["state"] == "stale")
    flag = "[superseded] " if entry["superseded_by"] else flag
    return bold(entry["id"]), dim(where), flag + tokens.shorten(headline(entry), 30) + cited


def _show_one(entry: why.Explained) -> None:
    say(bold(entry["id"]), dim(place(entry)))
    say(headline(entry) or dim("Its words were private, and were not kept."))
    rows = [("Status", _status(entry))]
    rows += _freshness(entry["freshness"]) if entry["freshness"] else []
    rows += [("Evidence", _commit(each)) for each in entry["commits"]]
    rows += [("Evidence", each) for each in entry["evidence"] if "://" in each]
    rows += [("History", _step(step, entry["text"])) for step in entry["history"]]
    rows += [("Check", _check(entry))] if entry["check"] else []
    rows += _use(entry["use"]) if entry["status"] in _IN_USE else []
    labels = ["", *(label for label, _ in rows)]
    table([(dim(new * (new != old)), text) for old, (new, text) in zip(labels, rows, strict=False)])


def _status(entry: why.Explained) -> str:
    by = f" by {entry['meta']['by']}" if entry["meta"].get("by") else ""
    pack = layout.split(entry["path"])[0] or entry["meta"].get("pack")
    origin = f"from the pack {pack}" if pack else _ORIGINS[entry["origin"]]
    if not pack and entry["meta"].get(markup.WORDED_BY) == markup.AGENT:
        origin = "worded by an agent" + (f", {origin}" if entry["origin"] != "stated" else "")
    if entry["status"] == "withdrawn":
        return f"withdrawn{by}: {entry['meta'].get('reason', '')}; {origin}"
    if entry["status"] == "local":
        return f"local: in force for you alone; {origin}"
    since = entry["superseded_by"] and f"; superseded by {entry['superseded_by']}"
    return f"{entry['status']}{by}; {origin}{since}"


def _freshness(found: FreshnessJson) -> list[tuple[str, str]]:
    if not found["anchors"]:
        return []
    state = ": ".join(filter(None, (found["state"], found["reason"])))
    advice = f". If the rule still holds: kg confirm {found['id']}" * (found["state"] == "stale")
    return [*(("Anchor", e["anchor"]) for e in found["anchors"]), ("Freshness", state + advice)]


def _commit(commit: why.Commit) -> str:
    if commit["state"] != "verified":
        return f"{commit['commit']} unverifiable: this clone lacks the commit"
    subject = quoting.inline(commit["subject"], "commit text")
    return f"{commit['commit']} {day(commit['time'])} {subject}"


def _step(step: why.StepJson, text: str) -> str:
    first_line = step["text"].partition("\n")[0]
    wording = f": {first_line}" if step["text"] not in (text, text.partition("\n")[0]) else ""
    where = step["commit"] or "not committed"
    return f"{day(step['time'])} {step['action']} by {step['by']} ({where}){wording}"


def _check(entry: why.Explained) -> str:
    told, stopped = entry["use"]["told"], entry["use"]["stopped"]
    return f"{entry['check']}: told {counted(told, 'time')}, stopped {stopped}"


def _use(use: dict[str, int]) -> list[tuple[str, str]]:
    given = f"this wording delivered {counted(use['delivered'], 'time')}, opened {use['opened']}"
    rows = [("Use", f"{given}; its file loaded by the host {counted(use['loaded'], 'time')}")]
    if use["sessions"]:
        after = ", ".join(counted(use[f"{n}s_after"], n) for n in ("edit", "failure"))
        where = f"in its module, in {counted(use['sessions'], 'session')}"
        rows.append(("Afterwards", f"{after} {where} (observed, not a measure of effect)"))
    return rows


@click.command("why")
@click.argument("name", metavar="WHAT", type=ANY_PATH)
@reports(show)
@in_project
def command(project: Project, name: str) -> why.Report | CodeReport:
    """Explain a line, a symbol, a commit or an entry.

    For FILE:LINE, FILE:LINE-LINE or FILE#symbol: the commits that give the reason, likeliest first,
    with the rules, notes and comment that bear on it. For a commit: its explanation, and what
    became of it. For an entry's id: its evidence, history and use. For a file or folder: its
    entries.

    \b
    Example:
      kg why src/auth/tokens.py:42
      kg why src/auth
    """
    return answers.report(project, name, partial(path_or_id, project))
