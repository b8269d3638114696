"""The file of the MCP reference memory server: an entity or a relation on each line."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from knowledge_graph.core import limits
from knowledge_graph.core.errors import UserError
from knowledge_graph.notes.model import known_category, new_id, slug
from knowledge_graph.sharing.bundle import Bundle
from knowledge_graph.sharing.importers import drafting
from knowledge_graph.sharing.portable import NoteFile

_RECORD = re.compile(r'\{[^{]*"(?:entityType|relationType)"\s*:')
_SAMPLED_LINES = 5
_NOT_IN_A_WIKILINK = re.compile(r"[\[\]|\s]+")


@dataclass
class _Entity:
    kind: str = ""
    observations: list[str] = field(default_factory=list)
    relations: list[tuple[str, str]] = field(default_factory=list)


def is_one(text: str) -> bool:
    """By more than the first line, so that a fault there is reported as one."""
    lines = text.lstrip().split("\n", _SAMPLED_LINES)[:_SAMPLED_LINES]
    return any(map(_RECORD.match, lines))


def read(text: str, name: str) -> Bundle:
    """A note for each entity, with its relations as wikilinks."""
    found, entities = Bundle(), defaultdict[str, _Entity](_Entity)
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            with found.trying(f"{name}:{number}"):
                _take(limits.parse_json(line, name, number), entities)
            limits.check_total(name, len(entities) + len(found.refused))
    stems = _stems(list(entities))
    found.notes = [_note(called, entity, stems) for called, entity in entities.items()]
    return found


def _take(record: object, entities: dict[str, _Entity]) -> None:
    match limits.field(record, "type", str, ""):
        case "entity":
            called, kind = (
                limits.field(record, "name", str),
                limits.field(record, "entityType", str, ""),
            )
            observations = limits.texts(record, "observations")
            entities[called].kind = kind
            entities[called].observations += observations
        case "relation":
            source, kind, target = (
                limits.field(record, key, str) for key in ("from", "relationType", "to")
            )
            entities[source].relations.append((kind, target))
        case _:
            raise UserError("Its `type` should be entity or relation.")


def _stems(names: list[str]) -> dict[str, str]:
    stems: dict[str, str] = {}  # the name that has each
    for name in names:
        stem = slug(name)
        stems[f"{stem}-{_id_of(name)[-6:]}" if stem in stems else stem] = name
    return {name: stem for stem, name in stems.items()}


def _id_of(name: str) -> str:
    return new_id(name, "mcp-memory", name)


def _note(name: str, entity: _Entity, stems: dict[str, str]) -> NoteFile:
    facts = ["- " + each.strip().replace("\n", "\n  ") for each in entity.observations]
    links = [f"- {kind} {_link(target, stems)}" for kind, target in entity.relations]
    body = "\n\n".join("\n".join(dict.fromkeys(lines)) for lines in (facts, links))
    tags = ["mcp-memory", *filter(None, [entity.kind])]
    fields = {"id": _id_of(name), "title": drafting.title_of(name), "tags": tags}
    place = f"{known_category(entity.kind) or 'notes'}/mcp-memory/{stems[name]}.md"
    return NoteFile(place, drafting.text_of(fields | {"origin": "conversation"}, body))


def _link(name: str, stems: dict[str, str]) -> str:
    shown = _NOT_IN_A_WIKILINK.sub(" ", name).strip()
    return f"[[{stems[name]}|{shown}]]" if name in stems else f"[[{shown}]]"
