"""Stating a link and ending one."""

import math
import time
from typing import TypedDict

from knowledge_graph.core import dates
from knowledge_graph.core.errors import UserError
from knowledge_graph.documents import frontmatter
from knowledge_graph.entries import checks
from knowledge_graph.graph import loading, stated, superseding, walks
from knowledge_graph.graph.model import ENTRY_KINDS, STATED_TYPES, Link, chosen, moment_of
from knowledge_graph.graph.network import Graph, as_json
from knowledge_graph.graph.reports import ItemReport, LinkReport
from knowledge_graph.lifecycle import ledger, note_files
from knowledge_graph.lifecycle.ledger import Ledger
from knowledge_graph.notes import writing
from knowledge_graph.runtime.project import Project

MAX_REASON_LENGTH = 500


class Linked(LinkReport):
    items: list[ItemReport]  # its source and its target
    unchecked_pattern: str  # that of the rule which it supersedes
    unchanged: bool
    files: list[str]


class Unlinked(TypedDict):
    links: list[LinkReport]
    files: list[str]


def link(project: Project, asked: Link) -> Linked:
    """State `asked`, whose names and dates are as typed. Stated again, it replaces the old one."""
    now = moment_of(time.time())
    start, end = _period(asked.valid_from, asked.valid_until)
    if end and end <= (start or now):
        raise UserError("The link would end before it starts. Give an earlier --valid-from.")
    with ledger.opened(project) as book:
        graph = loading.current(project, strictly=True)
        new = _checked(graph, asked)._replace(valid_from=start or now, valid_until=end)
        # One that is only of the past, or of a period apart, leaves the others as they are.
        old = [each for each in _between(graph, *new[:3]) if _overlap(each, new)]
        if same := [each for each in old if _adds_nothing(each, new, start)]:
            return _report(book, graph, same[0]) | {"unchanged": True}
        new = stated.with_id(new._replace(by=book.person), graph.stated)
        report = _report(book, graph, new)
        for end in (new.source, new.target):
            _pin_id(book, end)
        ended = [each._replace(valid_until=new.valid_from) for each in old]
        return report | {"files": _save(book, graph, [*ended, new])}


def unlink(
    project: Project, source: str, target: str, link_type: str = "", at: str = ""
) -> Unlinked:
    """End the stated links between two items, or those of one type. Their files stay."""
    link_type = link_type and chosen(link_type, STATED_TYPES, "type that can be stated")
    end = _period(at, "")[0] or moment_of(time.time())
    with ledger.opened(project) as book:
        graph = loading.current(project, strictly=True)
        source, target = (_end_named(graph, name) for name in (source, target))
        found = _between(graph, source, link_type, target)
        ended = [e._replace(valid_until=end) for e in found if not "" < e.valid_until <= end]
        if not ended:
            is_reversed = _between(graph, target, link_type, source) and not found
            advice = "Try the other way round." if is_reversed else "`kg graph stated` lists them."
            raise UserError(f"No stated link from {source} to {target} is left to end. {advice}")
        return {"links": as_json(ended), "files": _save(book, graph, ended)}


def _save(book: Ledger, graph: Graph, changed: list[Link]) -> list[str]:
    """Returns the nodes and notes that changed along with the links."""
    said = {each.id: each for each in (*graph.stated, *changed)}.values()
    for rule in superseding.out_of_step(book.db, said):
        if any(each.target == rule.id for each in changed):
            book.draft.replace(rule)
    beside = [change.path for change in book.draft.changes()]
    stated.stage(book.draft, changed)
    book.save()
    return beside


def _pin_id(book: Ledger, name: str) -> None:
    """A note that states no id has it from its file's name, so a rename would cut its links."""
    note = book.notes.get(name)
    if note and note.origin != "prose" and "id" not in frontmatter.fields(note.front, note.path):
        note_files.revise(book, note, writing.revised(note, {"id": note.id}))


def _period(since: str, until: str) -> tuple[str, str]:
    """Both days count whole."""
    try:
        start, end = dates.period(since, until)
        return since and moment_of(start), until and moment_of(math.ceil(end))
    except (ValueError, OverflowError, OSError) as error:
        raise UserError(f"{error}. Nothing was saved.") from error


def _checked(graph: Graph, asked: Link) -> Link:
    link_type = chosen(asked.type, STATED_TYPES, "type that can be stated")
    source, target = graph.find(asked.source), graph.find(asked.target)
    reason = checks.one_line(asked.reason)
    checks.refuse_secret(reason, "The reason")
    if len(reason) > MAX_REASON_LENGTH:
        raise UserError(f"A reason may have {MAX_REASON_LENGTH} characters. Put more in a note.")
    if not 0 <= asked.strength <= 1:
        raise UserError("The strength must be a number from 0 to 1.")
    if source == target:
        raise UserError(f"{source} cannot be linked to itself.")
    if link_type == "supersedes":
        _check_succession(graph, source, target)
    return Link(source, link_type, target, asked.strength, reason=reason)


def _check_succession(graph: Graph, new: str, old: str) -> None:
    for item in (graph.items[new], graph.items[old]):
        if item.kind not in ENTRY_KINDS:
            raise UserError(
                f"Only a rule or a note supersedes another, and {item.id} is a {item.kind}. "
                "`kg why PATH` shows the ids of its rules."
            )
    if new in walks.neighbors(graph, old, len(graph.stated), "out", ["supersedes"]):
        raise UserError(f"{old} supersedes {new}, so neither would be left. Unlink that first.")


def _end_named(graph: Graph, name: str) -> str:
    """What a link names may be gone by now."""
    if any(name in (each.source, each.target) for each in graph.stated):
        return name
    return graph.find(name)


def _between(graph: Graph, source: str, link_type: str, target: str) -> list[Link]:
    return [
        each
        for each in graph.stated
        if link_type in ("", each.type) and {each.source, each.target} == {source, target}
        if each.leads(source, "out")
    ]


def _overlap(one: Link, other: Link) -> bool:
    ends = filter(None, (one.valid_until, other.valid_until))
    return all(end > max(one.valid_from, other.valid_from) for end in ends)


def _adds_nothing(old: Link, new: Link, start: str) -> bool:
    same_dates = old.valid_until == new.valid_until and old.valid_from <= new.valid_from
    same_words = old.strength == new.strength and new.reason in ("", old.reason)
    return same_dates and same_words and start in ("", old.valid_from)


def _report(book: Ledger, graph: Graph, new: Link) -> Linked:
    old = book.stored(new.target) if new.type == "supersedes" else []
    return {
        **new.as_json(),
        "items": [graph.described(new.source), graph.described(new.target)],
        "unchecked_pattern": old[0].meta.get("pattern", "") if old else "",
        "unchanged": False,
        "files": [],
    }
