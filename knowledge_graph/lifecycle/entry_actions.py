"""Remembering, proposing, admitting and withdrawing entries. Each returns its JSON report."""

import os
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TypedDict, cast

from knowledge_graph.catalog import rule_index
from knowledge_graph.core import index
from knowledge_graph.core.errors import UserError
from knowledge_graph.entries import (
    candidates,
    checks,
    local_files,
    markup,
    nodes,
    prose,
    scopes,
    similar,
)
from knowledge_graph.entries.candidates import Candidate, Sighting
from knowledge_graph.entries.model import Entry, EntryJson, Section, new_id
from knowledge_graph.freshness import anchors, choosing
from knowledge_graph.guard import proof
from knowledge_graph.lifecycle import ledger, note_files
from knowledge_graph.lifecycle.entry_messages import Saved, Stored
from knowledge_graph.lifecycle.ledger import Ledger
from knowledge_graph.runtime import events, localfiles
from knowledge_graph.runtime.project import ROOT_MODULE, Project, module_of

_REWORDED = "reworded"


class Admitted(TypedDict):
    entries: list[Stored]
    diff: str


class Withdrawn(TypedDict):
    entries: list[EntryJson]
    diff: str


def remember(
    project: Project,
    text: str,
    paths: Sequence[str] = (),
    *,
    evidence: Sequence[str] = (),
    section: Section | None = None,
    candidate: bool = False,
    replaces: str = "",
    meta: Mapping[str, str] | None = None,
    places: Sequence[str] = (),
    local: bool = False,
) -> Saved:
    """Save a rule about the modules of `paths`: admitted, `local`, or as a candidate.

    `places` name the code to anchor it to, as `choosing.typed` reads them.
    The report is the entry, with the `similar` entries that it repeats or contradicts.
    """
    text, citation = markup.split_citation(checks.one_line(text))
    marks = meta or {}
    with ledger.opened(project) as book:
        draft = candidates.load(project, replaces) if replaces else None
        old = draft.entry if draft else book.revisable(replaces) if replaces else None
        inherited = draft.scope if draft else (old.module if old else ROOT_MODULE,)
        modules = tuple(sorted({module_for(project, path) for path in paths})) or inherited
        module = scopes.common_module(modules)
        if old and not draft and module != old.module:
            raise UserError(f"{old.id} is a rule of {old.module}: a new wording cannot move it.")
        entry_id = _free_id(book, module, text)
        marks = _credited(marks, text, old or next(iter(book.stored(entry_id)), None))
        entry = Entry(
            entry_id,
            text,
            module,
            section=section or ("prohibition" if marks.get("pattern") else _section(text, old)),
            origin="conversation" if candidate else "stated",
            evidence=(*evidence, *markup.commits_in(citation)) or (old.evidence if old else ()),
            meta={**(draft.entry.meta if draft else {}), **marks},
        )
        entry = _pointed(book, entry, paths, places)
        wanted = Candidate(entry, (_now(project),), modules, replaces)
        if draft:  # A candidate is reworded in place, so its source does not propose it again.
            entry = replace(entry, id=draft.entry.id)
            wanted = replace(draft, entry=entry, modules=modules, context={_REWORDED: "yes"})
        if not candidate and (local or (old and old.is_local)):
            return _save_local(book, wanted)
        return _save(book, wanted, candidate)


def propose(project: Project, found: Iterable[Candidate]) -> list[Candidate]:
    """Keep mined or harvested entries for review, and return those that are new.

    One that is known already, that someone decided against, or that fails a check is left out.
    """
    with ledger.opened(project) as book:
        new = [each for each in found if offer(book, each)]
        book.save()
    return new


def offer(book: Ledger, candidate: Candidate) -> bool:
    """Like `propose`, for one candidate and a ledger that is open."""
    entry = candidate.entry
    if book.stored(entry.id) or book.objection(entry):
        return False
    earlier = candidates.load(book.project, entry.id)
    if earlier and _REWORDED in earlier.context:
        candidate = replace(earlier, sightings=candidate.sightings)
    try:
        book.propose(candidate)
    except UserError:
        return False
    return earlier is None


def admit(project: Project, ids: Sequence[str]) -> Admitted:
    """Write candidates and local rules into their nodes: all of them, or none."""
    with ledger.opened(project) as book:
        admitted = [_admit(book, entry_id) for entry_id in dict.fromkeys(ids)]
        diff = book.draft.diff()
        book.save()
        return {"entries": [_reported(book, entry) for entry in admitted], "diff": diff}


def withdraw(project: Project, ids: Sequence[str], reason: str) -> Withdrawn:
    """Take entries out of use for the whole team, keeping the reason. A local rule just ends."""
    reason = checks.one_line(reason)
    checks.refuse_secret(reason, "The reason")
    with ledger.opened(project) as book:
        if not reason and not all(map(book.local, ids)):
            raise UserError("Give a reason: it tells teammates why the rule must not come back.")
        withdrawn = [_withdraw(book, entry_id, reason) for entry_id in dict.fromkeys(ids)]
        diff = book.draft.diff()
        book.save()
    return {"entries": [entry.as_json() for entry in withdrawn], "diff": diff}


def local_rules(project: Project) -> list[EntryJson]:
    """The latest first."""
    with index.current(project, rule_index.PART) as db:
        found = [each for each in rule_index.select(db, "status = 'admitted'") if each.is_local]
    found.sort(key=lambda each: localfiles.stamp(each.path), reverse=True)
    return [{**each.as_json(), "status": "local"} for each in found]


def module_for(project: Project, path: str) -> str:
    """The folder that `path` names, or the one that holds it."""
    inside = nodes.resolve(project, path)
    return module_of(inside) if os.path.isfile(project.path(inside)) else inside


def unknown(entry_id: str) -> UserError:
    return UserError(
        f"There is no entry {entry_id}. `kg review` lists candidates, "
        "and `kg why MODULE` the rules of a module."
    )


def _credited(marks: Mapping[str, str], text: str, old: Entry | None) -> Mapping[str, str]:
    """Words stay their author's, whoever adds a check or evidence to them."""
    if old and text == old.text:
        kept = {key: value for key, value in old.meta.items() if key == markup.WORDED_BY}
        return {key: value for key, value in marks.items() if key != markup.WORDED_BY} | kept
    if old and markup.WORDED_BY in old.meta:
        return {markup.WORDED_BY: "", **marks}  # An empty value takes the key off.
    return marks


def _pointed(book: Ledger, entry: Entry, paths: Sequence[str], places: Sequence[str]) -> Entry:
    """With the anchors that were asked for, or else with the files that it was said to be about."""
    inside = () if book.stored(entry.id) else (nodes.resolve(book.project, p) for p in paths)
    files = [anchors.Anchor(path) for path in inside if os.path.isfile(book.project.path(path))]
    given = [choosing.typed(book.code, each) for each in places] or files
    meta = {**entry.meta, anchors.KEY: anchors.spelled(given)}
    return replace(entry, meta=meta) if given else entry


def _save(book: Ledger, wanted: Candidate, as_candidate: bool) -> Saved:
    entry = wanted.entry
    book.refuse_withdrawn(entry.id)
    if not wanted.replaces and (same := book.shareable(entry.id)):
        is_news = same[0].is_local or _adds_to(same[0], entry)
        if same[0].origin == "prose" or as_candidate or not is_news:
            checks.commits(book.project, entry.evidence)
            return {**_reported(book, same[0]), "unchanged": True}
        wanted = replace(wanted, replaces=entry.id)
    if as_candidate:
        if not wanted.replaces and (objection := book.objection(entry)):
            raise UserError(objection)
        book.propose(wanted)
        entry = replace(entry, status="candidate")
    else:
        entry = book.admit(wanted)
    book.save()
    return {**_reported(book, entry, ignoring=wanted.replaces), "unchanged": False}


def _save_local(book: Ledger, wanted: Candidate) -> Saved:
    """No tracked file changes: a check for one of the team's rules makes a local rule beside it."""
    entry = wanted.entry
    book.refuse_withdrawn(entry.id)
    if wanted.replaces and not book.local(wanted.replaces):
        raise UserError(
            f"{wanted.replaces} is the team's rule, so a local one cannot replace it. "
            "Nothing was saved."
        )
    if not wanted.replaces and (same := book.stored(entry.id)):
        old = book.local(entry.id) or same[0]
        marks = {key: value for key, value in entry.meta.items() if key != local_files.SAID}
        if not _adds_to(old, replace(entry, meta=marks)):
            return {**_reported(book, old), "unchanged": True}
        if not old.is_local:
            entry = replace(entry, id=new_id(entry.module, entry.id))
        wanted = replace(wanted, entry=entry, replaces=entry.id if book.local(entry.id) else "")
    entry = book.admit(wanted, local=True)
    book.save()
    return {**_reported(book, entry, ignoring=wanted.replaces), "unchanged": False}


def _adds_to(old: Entry, new: Entry) -> bool:
    """Whether the same words come with new evidence or metadata."""
    marks = {key: value for key, value in new.meta.items() if key != markup.WORDED_BY}
    is_marked_anew = any(old.meta.get(key, "") != value for key, value in marks.items())
    return bool(set(new.evidence) - set(old.evidence)) or is_marked_anew


def _reported(book: Ledger, entry: Entry, ignoring: str = "") -> Stored:
    """The entry as it is now stored, and those it resembles."""
    if entry.kind == "note":
        return cast(Stored, {**entry.as_json(), "similar": note_files.alike(book, entry)})
    waiting = candidates.load_all(book.project)
    stored = [*book.shareable(entry.id), *(each.entry for each in waiting)]
    entry = next((each for each in stored if each.id == entry.id), entry)
    nearby = [each.entry for each in waiting if each.entry.module == entry.module]
    others = [*book.around(entry.module), *nearby, *book.withdrawn.values()]
    related = similar.report(entry, (each for each in others if each.id != ignoring))
    told = {"status": "local" if entry.is_local else entry.status, "similar": related}
    return cast(Stored, {**entry.as_json(), **told, **proof.record(book.project, entry)})


def _admit(book: Ledger, entry_id: str) -> Entry:
    book.refuse_withdrawn(entry_id)
    if local := book.local(entry_id):
        return book.share(local)
    if waiting := candidates.load(book.project, entry_id):
        return (
            note_files.admit(book, waiting) if waiting.entry.kind == "note" else book.admit(waiting)
        )
    if stored := book.stored(entry_id):
        return stored[0]
    if note := book.notes.get(entry_id):
        note_files.refuse_withdrawn(book, entry_id)
        return note.entry
    raise unknown(entry_id)


def _withdraw(book: Ledger, entry_id: str, reason: str) -> Entry:
    if local := book.local(entry_id):
        return book.withdraw(local, reason)
    if entry_id in book.withdrawn:
        book.take_out(entry_id)
        return book.withdrawn[entry_id]
    if stored := book.stored(entry_id):
        return book.withdraw(stored[0], reason)
    if note := note_files.withdraw(book, entry_id, reason):
        return note
    if waiting := candidates.load(book.project, entry_id):
        return book.withdraw(waiting.entry, reason)
    raise unknown(entry_id)


def _section(text: str, old: Entry | None) -> Section:
    found = prose.section_of(text)
    # "Comparing tokens with ==" is a prohibition only by the heading that it stands under.
    is_bare = text.partition(" ")[0].endswith("ing") or (old and old.section != "prohibition")
    return old.section if old and found == "convention" and is_bare else found


def _free_id(book: Ledger, module: str, text: str) -> str:
    """The id of these words: that of the rule which has them, or else one that no rule has."""
    plain = entry_id = new_id(module, text)
    for entry in book.around(module):
        if entry.module == module and new_id(module, entry.text) == plain:
            return entry.id
    while any(new_id(module, each.text) != plain for each in book.stored(entry_id)):
        entry_id = new_id(module, entry_id)  # The rule that first had them was reworded.
    return entry_id


def _now(project: Project) -> Sighting:
    """This moment, in the session that was last heard from, if that was minutes ago."""
    now = int(time.time())
    sessions = [str(e["s"]) for e in events.recent(project) if e.get("s") and now - e["t"] < 600]
    return Sighting(now, sessions[-1] if sessions else "")
