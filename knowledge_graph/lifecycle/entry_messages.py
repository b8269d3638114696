"""The lifecycle's reports in words, the same on the command line and over MCP."""

from typing import NotRequired, TypedDict, cast

from knowledge_graph.core.phrases import counted
from knowledge_graph.entries import check_fields, local_files
from knowledge_graph.entries.candidates import Scored
from knowledge_graph.entries.markup import SUPERSEDED
from knowledge_graph.entries.model import EntryJson
from knowledge_graph.entries.similar import Resemblance
from knowledge_graph.guard.proof import PatternRecord
from knowledge_graph.runtime.knowledge import rules
from knowledge_graph.runtime.project import ROOT_MODULE
from knowledge_graph.runtime.text import quoting, tokens

NOTHING_WAITS = "Nothing waits for review."

_UNVERIFIED = "No quote about this rule was found in what the user typed in the last day."
_RELATIONS = {"duplicate": "Much like", "contradiction": "May contradict"}
_CONTEXT = {
    "support": "",
    "command": "running ",
    "doubt": "not admitted: ",
    "pack": "in the pack ",
    "reviews": "asked in ",
}


class Trial(TypedDict):
    """How a check fares on the past commands of agents."""

    commands: int
    fired: int
    examples: list[str]
    missed: str  # a recent command or written file that may have drawn the rule, and would pass


class Stored(EntryJson):
    similar: list[Resemblance]
    unverified: NotRequired[bool]  # it came with a quote that the user did not type
    history: NotRequired[PatternRecord]
    trial: NotRequired[Trial]


class Saved(Stored):
    unchanged: bool


def place(entry: EntryJson) -> str:
    if entry["status"] == "candidate" and entry["kind"] == "note":
        return "candidate note"
    if entry["status"] == "candidate":
        modules = cast(list[str], entry.get("modules", [entry["module"]]))
        return f"candidate for {_modules(modules)}"
    if entry["kind"] == "rule" and rules.is_local(entry["path"]):
        return f"local rule for {_modules([entry['module']])}"
    return f"{entry['path']}:{entry['line']}" if entry["line"] else entry["path"]


def headline(entry: EntryJson) -> str:
    """All of a rule, or the title of a note."""
    return entry["text"].partition("\n")[0]


def saved(entry: Saved) -> str:
    if entry["status"] == "candidate":
        kept = f"Kept {entry['id']} for review. It is not used until: kg admit {entry['id']}"
        return f"{_UNVERIFIED} {kept}" if entry.get("unverified") else kept
    if entry["status"] == "local":
        verb = "Already remembered" if entry["unchanged"] else "Remembered"
        force = ", and enforced" if entry["meta"].get("enforce") else ""
        return (
            f"{verb} for you{force}: {entry['text']} "
            f"(undo: kg withdraw {entry['id']}; share: kg admit {entry['id']})"
        )
    if successor := entry["meta"].get(SUPERSEDED):
        return (
            f"{entry['id']} is at {place(entry)}, but {successor} supersedes it. "
            f"To bring it back: kg unlink {successor} {entry['id']}"
        )
    return f"{'Already there:' if entry['unchanged'] else 'Saved'} {entry['id']} at {place(entry)}"


def local_rule(entry: EntryJson) -> list[str]:
    """Its id and place, its text, and its check and the user's words if it has them."""
    said = entry["meta"].get(local_files.SAID)
    lines = [f"{entry['id']} {place(entry)}", f"  {entry['text']}"]
    if does := check_fields.described(entry["meta"]):
        lines.append(f"  it {does}")
    return [*lines, f'  you said: "{said}"'] if said else lines


def check(entry: Stored) -> list[str]:
    """For a rule that was just saved: its backtest, and what its check does from now on."""
    if not (does := check_fields.described(entry["meta"])):
        return []
    start = "Once admitted" if entry["status"] == "candidate" else "From an agent's next call"
    return [*backtest(entry), f"{start}, it {does}.{reach(entry)}"]


def reach(entry: EntryJson) -> str:
    if not entry["meta"].get("command") or entry["module"] == ROOT_MODULE:
        return ""
    return f" A command counts only if it runs in {entry['module']}, or names a path there."


def backtest(entry: Stored) -> list[str]:
    """How its check would have fared, a sentence a line."""
    lines = []
    if record := entry.get("history"):
        examples = f" ({', '.join(record['examples'])})" if record["examples"] else ""
        commits = counted(record["commits"], "commit")
        subject = "Its pattern" if "pattern" in entry["meta"] else "Its check"
        share = f"{record['fired']} of the last {commits}"
        lines.append(f"{subject} would have fired on {share}{examples}.")
    trial = entry.get("trial")
    if trial and trial["commands"]:
        examples = "".join(f"\n  {each}" for each in trial["examples"])
        commands = counted(trial["commands"], "command")
        lines.append(
            f"Its check would have fired on {trial['fired']} of the last {commands} of agents"
            f"{':' if examples else '.'}{examples}"
        )
    elif trial and entry["meta"].get("command"):
        lines.append("No agent's commands are on record yet to try it on.")
    if trial and trial["missed"]:
        lines.append(
            f"Warning: it would not have caught `{trial['missed']}`, nor any other recent call. "
            "If one of them drew the rule, widen the check."
        )
    return lines


def resemblance(other: Resemblance) -> str:
    where = "withdrawn" if other["status"] == "withdrawn" else place(other)
    return f"{_RELATIONS[other['relation']]} {other['id']} ({where}): {headline(other)}"


def candidate(each: Scored) -> tuple[str, str, str]:
    """Its id and place, its text, and the reasons for its score."""
    cited = f" ({', '.join(each['evidence'])})" if each["evidence"] else ""
    cited += f" [{does}]" if (does := check_fields.described(each["meta"])) else ""
    revising = f", to replace {each['replaces']}" if each["replaces"] else ""
    origin = "review comments" if "reviews" in each["context"] else each["origin"]
    more = "".join(
        f"; {lead}{each['context'][k]}" for k, lead in _CONTEXT.items() if k in each["context"]
    )
    return (
        f"{each['id']} {_destination(each)}{revising}",
        f"  {_preview(each)}{cited}",
        f"  score {each['score']:.2f}: from {origin}, {each['explanation']}{more}",
    )


def _destination(described: Scored) -> str:
    """Where a described candidate would go, in words."""
    if described["kind"] == "rule":
        return f"in {_modules(described['modules'])}"
    whose = "personal" if described["meta"].get("personal") else "project"
    return f"as a {whose} note in {described['meta'].get('category', 'notes')}"


def _modules(modules: list[str]) -> str:
    return ", ".join("the whole project" if each == ROOT_MODULE else each for each in modules)


def _preview(described: Scored) -> str:
    """All of a rule, or the start of a note, on one line."""
    text = described["text"]
    if "reviews" in described["context"]:
        return quoting.inline(text, "review comment", 100)
    if "pack" in described["context"]:
        is_rule = described["kind"] == "rule"
        return quoting.inline(text.replace("\n\n", ": ", 1), "pack text", 600 if is_rule else 80)
    return (
        text if described["kind"] == "rule" else tokens.shorten(text.replace("\n\n", ": ", 1), 80)
    )
