"""Entries as a pack's files hold them: rules as in a node, and notes as in their folder."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from knowledge_graph.core import secret_scanner
from knowledge_graph.core.errors import UserError
from knowledge_graph.entries import checks, markup, parser
from knowledge_graph.entries.model import Entry
from knowledge_graph.notes import parser as note_parser
from knowledge_graph.notes import writing
from knowledge_graph.notes.model import Note
from knowledge_graph.packs import flags, layout
from knowledge_graph.packs.model import Pack

# These are about the author's code, or would block edits on a stranger's word.
_LOCAL_KEYS = ("anchor", "enforce", "failure", "pack", markup.SUPERSEDED)


def files_of(name: str, rules: Iterable[Entry], notes: Iterable[Note]) -> dict[str, bytes]:
    texts = {
        layout.note_name(note.category, note.id): writing.text_of(
            writing.revised(note, {"id": note.id, "title": note.title})
        )
        for note in notes
    }
    order = list(markup.TITLES)
    ordered = sorted(rules, key=lambda rule: (rule.module, order.index(rule.section), rule.id))
    for module, of_module in groupby(ordered, lambda rule: rule.module):
        lines = [f"# Pack {name}"]
        for section, group in groupby(of_module, lambda rule: rule.section):
            lines += ["", f"## {markup.TITLES[section]}"]
            lines += [line for rule in group for line in markup.rule_lines(_detached(rule))]
        texts[layout.rules_name(module)] = "\n".join([*lines, ""])
    return {path: text.encode() for path, text in texts.items()}


def rules_in(text: str, path: str, module: str, pack: str) -> Iterator[tuple[Entry, str]]:
    """Each rule as another project takes it, with its words as they stand in the file."""
    for found in parser.parse(text, path, module):
        if markup.SUPERSEDED in found.rule.meta:
            continue  # It stands in a comment, where a reviewer would not see it.
        rule = _detached(found.rule)
        # The commits that it cites are another repository's.
        yield replace(rule, evidence=(), meta={**rule.meta, "pack": pack}), found.source


def rules(pack: Pack) -> list[Entry]:
    return [
        rule
        for name in filter(layout.RULES_FORM.fullmatch, pack.files)
        for rule, _ in rules_in(
            pack.text(name), name, layout.stated_module(name), pack.manifest.name
        )
    ]


def notes(pack: Pack) -> list[Note]:
    return [_note(pack, name) for name in filter(layout.NOTE_FORM.fullmatch, pack.files)]


def entries(pack: Pack) -> list[Entry]:
    return [*rules(pack), *(note.entry for note in notes(pack))]


def check(pack: Pack) -> None:
    """No flag accepts a secret, or an entry that could not be stored."""
    for name, text in flags.texts(pack).items():
        if kind := secret_scanner.find_secret(f"{name}\n{text}\n{flags.unmasked(text)}"):
            raise UserError(f"{secret_scanner.mask(name)} seems to hold a secret ({kind}).")
    check_form(pack)


def check_form(pack: Pack) -> None:
    """Enough for an added pack, which must not stop working when the scanner learns more."""
    for rule in rules(pack):
        try:
            checks.check_form(rule)
        except UserError as error:
            raise UserError(f"{rule.path}:{rule.line}: {error}") from error
    notes(pack)


def _note(pack: Pack, name: str) -> Note:
    if "\0" in (text := pack.text(name)):
        raise UserError(f"{name} is not a text file.")
    note = note_parser.parse(text, name, name.removeprefix("notes/"))
    if layout.note_name(note.category, note.id) != name:
        raise UserError(f"{name} is not named for its category and id.")
    return note


def _detached(rule: Entry) -> Entry:
    meta = {key: value for key, value in rule.meta.items() if key not in _LOCAL_KEYS}
    return replace(rule, origin="stated", meta=meta)
