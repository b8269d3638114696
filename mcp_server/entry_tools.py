"""Keeping what was learned, and what waits for the user's yes."""

from knowledge_graph.core.errors import UserError
from knowledge_graph.core.phrases import items_in
from knowledge_graph.entries import check_fields, markup, nodes
from knowledge_graph.freshness import states
from knowledge_graph.lifecycle import entry_actions, entry_messages, note_actions, quoted_rules
from knowledge_graph.notes import writing
from knowledge_graph.runtime.project import Project
from knowledge_graph.sharing import merging
from knowledge_graph.tasks import check_trials, proposals, repeated_rules

from . import checkouts
from .binding import READS, WRITES, Tool, capped


def kg_remember(
    project: Project,
    text: str,
    module: str = "",
    evidence: str = "",
    user_asked: bool = False,
    title: str = "",
    category: str = "",
    tags: str = "",
    personal: bool = False,
    replaces: str = "",
    command: str = "",
    protect: str = "",
    when: str = "",
    run: str = "",
    said: str = "",
    enforce: bool = False,
    pattern: str = "",
) -> str:
    """Keep a one-line rule for a folder, or with a title a longer note (category: projects, people,
    decisions, workflows). evidence: a commit. personal: the user's own, never committed. replaces:
    an id. Give a rule its check, one a line: command it forbids ("npm install"), protect (glob not
    to write), when (glob) with run (command then owed), or one pattern (text not to add). said: the
    user's exact words, which put it in force for them at once; add enforce for what they forbade.
    Else it waits for review, unless the user asked and it replaces nothing. In a worktree, module
    must be absolute."""
    # This tool tells hosts that it destroys nothing, so what it replaces stays until review.
    cited, waits = items_in(evidence), bool(replaces) or not user_asked
    started_in, project = project, checkouts.of_agent(project, module)
    place = started_in.locate(module) if module else None
    paths = [nodes.resolve(project, place[1] if place else module)] if module else []
    meta = check_fields.meta_of(
        pattern=pattern,
        command=command.splitlines(),
        protect=protect.splitlines(),
        when=when.splitlines(),
        run=run.splitlines(),
    )
    entry: entry_messages.Saved
    if title and meta:
        raise UserError("Only a rule has a check: leave out the title.")
    if enforce and meta:
        meta["enforce"] = "yes"
    meta[markup.WORDED_BY] = markup.AGENT
    if title:
        given = writing.fields(project, title=title, tags=[tags], paths=paths, evidence=cited)
        given = {**given, markup.WORDED_BY: markup.AGENT}
        if replaces:
            entry = note_actions.edit(
                project, replaces, given, text, category=category, candidate=waits, private=personal
            )
        else:
            entry = note_actions.add(
                project, title, text, given, category=category, personal=personal, candidate=waits
            )
    elif personal or category or tags:
        raise UserError("Only a note is personal or has a category or tags: give it a title.")
    elif said or enforce:
        entry = quoted_rules.remember(
            project, text, said, paths, evidence=cited, replaces=replaces, meta=meta
        )
    else:
        entry = entry_actions.remember(
            project,
            text,
            paths,
            evidence=cited,
            candidate=waits,
            replaces=replaces,
            meta=meta,
        )
    checked = entry_messages.check(check_trials.with_trial(project, entry))
    similar = map(entry_messages.resemblance, entry["similar"])
    moved = [f"That is in the worktree {project.root}."] if project.root != started_in.root else []
    return "\n".join([entry_messages.saved(entry), *moved, *checked, *similar])


def kg_review(project: Project, limit: int = 10) -> str:
    """The user's local rules, and the candidates that wait for their yes, best first."""
    waiting = proposals.to_review(project)
    local = entry_actions.local_rules(project)[: max(1, limit)]
    own = [line for rule in local for line in entry_messages.local_rule(rule)]
    own += map(repeated_rules.line, repeated_rules.unenforced(project)[: max(1, limit)])
    stale = [
        f"Stale: {rule['id']} ({rule['reason']}): {rule['text']}"
        for rule in states.stale(project)[: max(1, limit)]
    ]
    stale += ["If the user says that one still holds, run `kg confirm ID`."] * bool(stale)
    conflicts = [
        f"Two machines changed the personal note {each['id']}: {each['copy']['id']} has the other "
        "text. The user keeps one, and removes the other with `kg note delete ID`."
        for each in merging.conflicts(project)
    ]
    if not waiting:
        return capped(
            own + stale + conflicts or [entry_messages.NOTHING_WAITS], "`kg review` lists them all."
        )
    shown = waiting[: max(1, limit)]
    lines = [
        *own,
        f"{len(shown)} of {len(waiting)} candidates. They are not in use yet. Only when the user "
        "says so, run `kg admit ID` or `kg withdraw ID --reason R`.",
        *(line for each in shown for line in entry_messages.candidate(each)),
        *stale,
        *conflicts,
    ]
    return capped(lines, "More wait. `kg review --limit 0` lists them all.")


TOOLS: tuple[Tool, ...] = ((kg_remember, WRITES), (kg_review, READS))
