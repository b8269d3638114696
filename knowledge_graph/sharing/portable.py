"""Entries in a form that another project can take in, and what each must pass to get there."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self, get_args

from knowledge_graph.catalog.shelf import ENDINGS
from knowledge_graph.core import limits, secret_scanner
from knowledge_graph.core.errors import UserError
from knowledge_graph.core.files import TextFile, printable
from knowledge_graph.core.limits import check_module, field, texts
from knowledge_graph.entries import candidates, checks, scopes
from knowledge_graph.entries.candidates import Candidate
from knowledge_graph.entries.model import ID_FORM, Entry, Origin, Section
from knowledge_graph.graph import stated
from knowledge_graph.graph.model import Link
from knowledge_graph.notes import parser, writing
from knowledge_graph.notes.model import Note
from knowledge_graph.runtime.project import ROOT_MODULE

Json = Mapping[str, Any]

_COMMIT = re.compile(r"[0-9a-f]{7,40}")
_END_OF_TIME = 1e11


@dataclass(frozen=True)
class Rule:
    """An admitted rule, and the modules that it is about."""

    entry: Entry
    modules: tuple[str, ...]

    @classmethod
    def of(cls, entry: Entry, node_text: str) -> Self:
        modules = scopes.modules_of(entry.path, node_text) or [entry.module]
        return cls(replace(entry, path="", line=0), tuple(modules))

    @classmethod
    def from_json(cls, data: Json) -> Self:
        modules = tuple(map(check_module, texts(data, "modules"))) or (ROOT_MODULE,)
        entry = Entry(
            field(data, "id", str),
            checks.one_line(field(data, "text", str)),
            scopes.common_module(modules),
            section=_choice(data, "section", get_args(Section), "convention"),
            origin=_choice(data, "origin", get_args(Origin)[1:], "stated"),
            evidence=texts(data, "evidence"),
            meta={key: field(data["meta"], key, str) for key in field(data, "meta", dict, {})},
        )
        return cls(entry, modules)

    @property
    def name(self) -> str:
        return self.entry.id

    def as_json(self) -> Json:
        rule = self.entry
        said = {"id": rule.id, "text": rule.text, "section": rule.section, "origin": rule.origin}
        cited = {"evidence": list(rule.evidence), "meta": dict(rule.meta)}
        return said | {"modules": list(self.modules)} | cited

    def check(self) -> None:
        _check_record(self.name, self.as_json())
        checks.check(self.entry)
        if odd := next((each for each in self.entry.evidence if not _COMMIT.fullmatch(each)), ""):
            raise UserError(f"Its evidence {odd[:50]!r} is not a commit's hash.")


@dataclass(frozen=True)
class NoteFile:
    """A note as its file has it. `name` is its place in the folder of notes."""

    name: str
    text: str
    personal: bool = False

    @classmethod
    def from_json(cls, data: Json) -> Self:
        text = TextFile(field(data, "text", str)).readable
        return cls(field(data, "name", str), text, field(data, "personal", bool, False))

    def as_json(self) -> Json:
        return {"name": self.name, "personal": self.personal, "text": self.text}

    def check(self) -> Note:
        parts = limits.inner_path(self.name).split("/")
        if not self.name.lower().endswith(ENDINGS) or any(p.startswith(".") for p in parts):
            raise UserError("A note's name must end in .md, and no part of it may be hidden.")
        limits.check_entry(self.text, self.name)
        if "\0" in self.text:
            raise UserError("It is not a text file.")
        refuse_secret(self.name)
        refuse_secret(self.text, self.name)
        return parser.parse(self.text, self.name, self.name, self.personal)


@dataclass(frozen=True)
class Waiting:
    candidate: Candidate

    @classmethod
    def from_json(cls, data: Json) -> Self:
        try:
            return cls(candidates.from_json(json.loads(_dumped(data))))
        except (KeyError, TypeError, ValueError, AttributeError, OverflowError) as error:
            raise UserError(f"It is not a whole candidate ({str(error)[:80]}).") from error

    @property
    def name(self) -> str:
        return self.candidate.entry.id

    def as_json(self) -> Json:
        return candidates.to_json(self.candidate)

    def check(self) -> None:
        entry = self.candidate.entry
        _check_record(self.name, self.as_json())
        for module in (entry.module, *self.candidate.modules):
            check_module(module)
        if not all(0 <= each.time < _END_OF_TIME for each in self.candidate.sightings):
            raise UserError("The time of a sighting should be in seconds since 1970.")
        refuse_secret("\n".join([entry.text, *self.candidate.context.values()]))
        if entry.kind == "note":
            writing.of_candidate(self.candidate)
        else:
            checks.check(entry)


@dataclass(frozen=True)
class Withdrawal:
    """`entry.meta` holds `reason` and `by`. The text is empty if it was private."""

    entry: Entry

    @classmethod
    def from_json(cls, data: Json) -> Self:
        entry = Entry(
            field(data, "id", str),
            field(data, "text", str, ""),
            field(data, "module", str, ROOT_MODULE),
            kind=_choice(data, "kind", ("rule", "note"), "rule"),
            status="withdrawn",
            origin=_choice(data, "origin", get_args(Origin), "unknown"),
            evidence=texts(data, "evidence"),
            meta={key: field(data, key, str, "") for key in ("reason", "by")},
        )
        return cls(entry)

    @property
    def name(self) -> str:
        return self.entry.id

    def as_json(self) -> Json:
        named = {key: getattr(self.entry, key) for key in ("id", "kind", "module", "text")}
        named |= {} if self.entry.origin == "unknown" else {"origin": self.entry.origin}
        named |= {"evidence": list(self.entry.evidence)} if self.entry.evidence else {}
        return named | dict(self.entry.meta)

    def check(self) -> None:
        _check_record(self.name, self.as_json())
        refuse_secret("\n".join([self.entry.text, *self.entry.evidence, *self.entry.meta.values()]))


@dataclass(frozen=True)
class Stated:
    link: Link

    @classmethod
    def from_json(cls, data: Json) -> Self:
        return cls(stated.parse(dict(data), "The link"))

    @property
    def name(self) -> str:
        return self.link.id

    def as_json(self) -> Json:
        return self.link._asdict()

    def check(self) -> None:
        stated.record(self.link)
        check_module(self.link.source)
        check_module(self.link.target)
        refuse_secret(f"{self.link.sentence}\n{self.link.reason}\n{self.link.by}")


def refuse_secret(text: str, file: str = "") -> None:
    """If `text` is that of a `file`, the line is named."""
    if kind := secret_scanner.find_secret(text):
        pairs = zip(text.split("\n"), secret_scanner.mask(text).split("\n"), strict=False)
        line = next((number for number, (old, new) in enumerate(pairs, 1) if old != new), 1)
        place = file and f"{file}:{line}: "
        raise UserError(f"{place}It seems to hold a secret ({kind}): name it, not its value.")


def _choice(data: Json, key: str, choices: tuple[str, ...], default: str) -> Any:
    if (value := field(data, key, str, default)) not in choices:
        raise UserError(f"Its `{key}` should be one of {', '.join(choices)}.")
    return value


def _check_record(entry_id: str, data: Json) -> None:
    if not ID_FORM.fullmatch(entry_id):
        raise UserError("An id has only lower-case letters, digits and dashes, 80 at most.")
    limits.check_entry(_dumped(data), entry_id)


def _dumped(data: Json) -> str:
    return printable(json.dumps(data, ensure_ascii=False))
