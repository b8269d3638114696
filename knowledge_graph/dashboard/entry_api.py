"""Entries: listing, searching and reading them, and deciding on them."""

from typing import get_args

from knowledge_graph.catalog import note_catalog, rule_index
from knowledge_graph.core import index
from knowledge_graph.core.errors import UserError
from knowledge_graph.dashboard import markdown
from knowledge_graph.dashboard.asked import Asked, Report, not_found
from knowledge_graph.entries import candidates, check_fields, withdrawals
from knowledge_graph.entries.model import Entry, EntryJson, Kind, Section, Status
from knowledge_graph.freshness import states
from knowledge_graph.lifecycle import entry_actions
from knowledge_graph.runtime.knowledge import links
from knowledge_graph.runtime.project import Project
from knowledge_graph.runtime.text import masking
from knowledge_graph.search import query
from knowledge_graph.tasks import review as waiting_for_review
from knowledge_graph.tasks import why
from knowledge_graph.tasks.code_reasons import answers

# Every page is cut from one ranking, so that no hit is missed or repeated between pages.
MAX_HITS = 100


def everything(project: Project) -> dict[str, Report]:
    """Every entry in brief, by id: candidates, notes, rules, and then what was withdrawn."""
    with index.current(project, rule_index.PART) as db, note_catalog.opened(project) as notes:
        rules, listed = rule_index.select(db), notes.listed()
    withdrawn = withdrawals.load_all(project)
    found = [
        *(_brief(each.entry) for each in candidates.load_all(project)),
        *(_brief(_entry_of(note)) | {"digest": note["digest"]} for note in listed),
        *(_brief(each) for each in rules if each.id not in withdrawn and not each.is_skill_step),
        *map(_brief, withdrawn.values()),
    ]
    stale = {each.rule.id for each in states.of_project(project) if each.state == "stale"}
    successors = links.superseded(project)
    return {e["id"]: _standing(e, successors) | {"stale": e["id"] in stale} for e in found}


def listing(project: Project, asked: Asked) -> Report:
    filters = {
        "status": asked.each("status", (*get_args(Status), "superseded")),
        "kind": asked.each("kind", get_args(Kind)),
        "section": asked.each("section", get_args(Section)),
        "module": asked.each("module"),
        "path": asked.each("path"),
    }
    only_stale = asked.is_set("stale")
    found = [
        entry
        for entry in everything(project).values()
        if all(entry[key] in wanted for key, wanted in filters.items() if wanted)
        and (entry["stale"] or not only_stale)
    ]
    return asked.page("entries", found)


def one(project: Project, asked: Asked) -> Report:
    """As `kg why` gives it, with its score if it is a candidate."""
    try:
        entries = why.report(project, asked.name, masking.mask)["entries"]
    except UserError:
        entries = []
    found = [entry for entry in entries if entry["id"] == asked.name]
    if not found:
        raise not_found("entry", asked.name, everything(project))
    waiting = candidates.load(project, asked.name) if found[0]["status"] == "candidate" else None
    scored = dict(candidates.by_score([waiting])[0]) if waiting else {}
    body = markdown.tree(found[0]["text"].partition("\n")[2])
    return _standing({**scored, **found[0], "body": body}, links.superseded(project))


def search(project: Project, asked: Asked) -> Report:
    options = query.Options(
        limit=MAX_HITS,
        kinds=asked.each("kind", query.KINDS),
        categories=asked.each("category"),
        tags=asked.each("tag"),
        paths=asked.each("path"),
        explain=True,
        logged=False,  # The page asks again with each letter typed and each file changed.
    )
    if "q" in asked.query and not asked.text("q"):
        return {"question": "", "covered": False, "notices": [], **asked.page("hits", [])}
    found = query.ask(project, asked.required("q"), options)
    return found | asked.page("hits", found["hits"]) | _about_code(project, found["question"])


def review(project: Project, asked: Asked) -> Report:
    found = waiting_for_review.report(project)
    page = asked.page("candidates", found["candidates"])
    page["candidates"] = list(map(_with_check, page["candidates"]))
    return {**found, **page, "local": list(map(_with_check, found["local"]))}


def admit(project: Project, asked: Asked) -> entry_actions.Admitted:
    return entry_actions.admit(project, [asked.name])


def withdraw(project: Project, asked: Asked) -> entry_actions.Withdrawn:
    return entry_actions.withdraw(project, [asked.name], asked.given("reason"))


def _about_code(project: Project, question: str) -> Report:
    """For a question that names a line, a symbol or a commit: what `kg why` says of it."""
    try:
        found = answers.about_question(project, question)
    except UserError as error:
        found = {"commits": [], "entries": [], "notices": [str(error)]}
    return {"why": found} if found else {}


def _with_check(entry: EntryJson) -> Report:
    return {**entry, "check": check_fields.described(entry["meta"])}


def _standing(entry: Report, successors: dict[str, str]) -> Report:
    if entry["id"] in successors and not entry["meta"].get("reason"):
        return entry | {"status": "superseded", "successor": successors[entry["id"]]}
    return entry


def _brief(entry: Entry) -> Report:
    return vars(entry) | {
        "text": entry.headline,
        "status": entry.shown_status,
        "digest": entry.digest,
    }


def _entry_of(note: note_catalog.Listed) -> Entry:
    meta = {"category": note["category"], "personal": "yes" * note["personal"]}
    return Entry(
        note["id"], note["title"], ".", "note", origin=note["origin"], path=note["path"], meta=meta
    )
