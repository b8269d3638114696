"""The entries of packs by people who are not trusted wait for review, like any other candidate."""

import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from knowledge_graph.core import index
from knowledge_graph.core.errors import UserError
from knowledge_graph.entries import candidates
from knowledge_graph.entries.candidates import Candidate
from knowledge_graph.packs import layout, verified_files
from knowledge_graph.runtime.project import Project


def _untrusted(project: Project, name: str) -> Iterator[Candidate]:
    from knowledge_graph.notes import writing
    from knowledge_graph.packs import contents, installed, signatures

    pack, context = installed.load(project, name), {"pack": name}
    if signatures.is_trusted(pack.manifest.signer):
        return
    for rule in contents.rules(pack):
        here = replace(rule, module=layout.module_here(project, rule.path))
        yield Candidate(here, context=context)
    for note in contents.notes(pack):
        credited = writing.revised(replace(note, path="", origin="stated"), context)
        yield replace(writing.as_candidate(credited, ()), context=context)


def _update(project: Project, _: sqlite3.Connection) -> None:
    found: dict[str, Candidate] = {}
    for name in layout.names(project):
        with suppress(UserError):  # `indexing` reports it.
            found = {each.entry.id: each for each in _untrusted(project, name)} | found
    waiting = {each.entry.id: "pack" in each.context for each in candidates.load_all(project)}
    if not (found or any(waiting.values())):
        return
    from knowledge_graph.lifecycle import entry_actions, ledger  # They load slowly.

    with ledger.opened(project) as book:
        for entry_id, is_from_pack in waiting.items():
            if is_from_pack and entry_id not in found:
                book.drop(entry_id)
        for entry_id, candidate in found.items():
            if waiting.get(entry_id, True) and not book.notes.get(entry_id):
                entry_actions.offer(book, candidate)
        book.save()


PART = index.derived("proposed-packs", "", _update, verified_files.PART)
