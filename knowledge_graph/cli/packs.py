"""How commands show packs, and the plans to add or update one."""

import shlex

import click

from knowledge_graph.cli.output import bold, coloured, dim, say, show_diff, table
from knowledge_graph.core.phrases import counted
from knowledge_graph.packs import flags, layout
from knowledge_graph.runtime.project import ROOT_MODULE
from knowledge_graph.runtime.text import quoting, tokens
from knowledge_graph.sharing.packs.lifecycle import Broken, Listed
from knowledge_graph.sharing.packs.plans import Description, EntryChange, Plan, RaisedFlag
from knowledge_graph.sharing.packs.publishing import Published

_USES = {"local": "yours has this id, and wins", "withdrawn": "you withdrew it, so it is not used"}
_NONE = "This project has no packs. Add one with: kg pack add URL"
_DIGEST_LENGTH = 20
_NAMED = 10


def show_published(report: Published) -> None:
    name = f"{report['name']} {report['release']}"
    if not report["changed"]:
        say(f"{name} at {report['to']} has all this already.")
        return
    count = len(report["entries"])
    parts = [counted(count, "entry", "entries")] if count else []
    parts += ["a skill"] * report["skill"]
    parts += [counted(len(report["withdrawn"]), "withdrawal")] * bool(report["withdrawn"])
    say("Published", bold(name), f"to {report['to']}: {', '.join(parts)}.")
    say(f"Signed by {report['signer']}, which others list in pack_signers to trust you.")
    if removed := report["removed"]:
        listed = ", ".join(removed[:_NAMED]) + ", …" * (len(removed) > _NAMED)
        say(coloured(f"No longer in it: {listed}. A release holds only what you name.", "yellow"))
    if raised := sorted({flag["name"] for flag in report["flags"]}):
        say(coloured(f"Whoever adds it has to accept: {', '.join(raised)}.", "yellow"))
    if not report["commit"]:
        say("The files are written, and yours to commit.")


def show_plan(plan: Plan | Broken) -> None:
    if "problem" in plan:
        say(bold(plan["name"]), coloured(plan["problem"], "red"))
    elif plan["current"]:
        say(f"{plan['name']} {plan['release']} is up to date.")
    else:
        say(bold(f"{plan['name']} {plan['release']}"), dim(_pinned(plan)))
        say(_signed(plan))
        if plan["description"]:
            say(dim("It says:"), plan["description"])
        table([_entry_row(entry) for entry in plan["entries"]])
        table([("skill", path) for path in plan["skill_files"] if not plan["update"]])
        if plan["update"] or click.get_current_context().params.get("diff"):
            show_diff(plan["diff"])
        _show_flags(plan["flags"])
        _show_outcome(plan)


def _pinned(pack: Description) -> str:
    place = f"commit {pack['commit'][:7]}" if pack["commit"] else "files that are in no commit"
    return f"{pack['source']}, {place}"


def _signed(pack: Description) -> str:
    if not pack["signer"]:
        return "Not signed."
    trust = "whom you trust" if pack["trusted"] else "whom you do not trust"
    return f"Signed by {pack['signer']}, {trust}."


def _entry_row(entry: EntryChange) -> tuple[str, ...]:
    notes = [] if entry["module"] == ROOT_MODULE else [f"in {entry['module']}"]
    notes += [entry["check"]] if entry["check"] else []
    if entry["change"] in ("withdrawn", "removed"):
        notes += [f"the author says: {quoting.enclosed(entry['reason'])}"] * bool(entry["reason"])
        notes += [f"your copy stays until: kg withdraw {entry['id']}"] * (entry["use"] == "local")
    elif entry["use"] in _USES:
        notes.append(_USES[entry["use"]])
    text = tokens.shorten(entry["text"], 40) + (f" ({'; '.join(notes)})" if notes else "")
    return f"{entry['change']} {entry['kind']}", bold(entry["id"]), text


def _show_flags(raised: list[RaisedFlag]) -> None:
    for name in dict.fromkeys(flag["name"] for flag in raised):
        say(coloured(f"Flag {name}:", "yellow"), flags.MEANINGS[name])
        for flag in (each for each in raised if each["name"] == name):
            place = flags.visible(flag["path"]) + f":{flag['line']}" * bool(flag["line"])
            say(" ", *[dim(place)] * bool(place), flag["text"])


def _show_outcome(plan: Plan) -> None:
    waits = any(entry["use"] == "candidate" for entry in plan["entries"])
    if plan["applied"]:
        folders = [layout.FOLDER, *[layout.SKILLS_FOLDER] * plan["skill"]]
        say("Pinned. Commit", " and ".join(f"{each}/{plan['name']}/" for each in folders))
        if waits:
            say("Its entries wait in `kg review`.")
        return
    if waits:
        say("Its entries would only wait for review. The pack_trust setting decides.")
    if missing := plan.get("unaccepted"):
        say(coloured(f"Not accepted: {', '.join(missing)}.", "red"))
    say("Nothing was changed. To apply exactly this:")
    say(" ", shlex.join(_applying(plan)))


def _applying(plan: Plan) -> list[str]:
    given = click.get_current_context().params
    words = ["add", given["source"]] if "source" in given else ["update", plan["name"]]
    for option in ("ref", "path"):
        words += [f"--{option}", given[option]] if given.get(option) else []
    for name in dict.fromkeys(flag["name"] for flag in plan["flags"]):
        words += ["--accept", name]
    return ["kg", "pack", *words, "--digest", plan["digest"][:_DIGEST_LENGTH], "--yes"]


def show_plans(report: dict[str, list[Plan | Broken]]) -> None:
    if not report["packs"]:
        say(_NONE)
    for plan in report["packs"]:
        show_plan(plan)


def show_list(report: dict[str, list[Listed | Broken]]) -> None:
    if not report["packs"]:
        say(_NONE)
    for pack in report["packs"]:
        if "problem" in pack:
            say(bold(pack["name"]), coloured(f"does not verify: {pack['problem']}", "red"))
            continue
        counts = {"rule": pack["rules"], "note": pack["notes"]}
        parts = [counted(count, kind) for kind, count in counts.items() if count]
        use = "" if not parts else ", in use" if pack["trusted"] else ", as candidates"
        held = ", ".join(["a skill"] * pack["skill"] + parts) or "nothing"
        say(bold(f"{pack['name']} {pack['release']}:"), held + use, dim(f"({_pinned(pack)})"))
        say(" ", _signed(pack))
