"""The links that people state, as committed files.

A file is named by its content and never changed, so branches cannot conflict. A link is ended by
a second file with the same id, and of several ends the earliest holds.
"""

import hashlib
import json
import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from typing import Any

from knowledge_graph.core import files, limits
from knowledge_graph.core.errors import UserError
from knowledge_graph.entries.draft import Draft
from knowledge_graph.entries.model import ID_FORM
from knowledge_graph.graph.model import STATED_TYPES, Link
from knowledge_graph.runtime import formats, localfiles
from knowledge_graph.runtime.knowledge import links
from knowledge_graph.runtime.project import Project

_MOMENT = re.compile(r"\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\dZ)?")
_TEXTS = tuple(name for name in Link._fields if name not in ("strength", "origin"))


def read(project: Project) -> tuple[list[Link], list[str]]:
    """Every stated link, ended ones too, and a sentence for each file that is broken."""
    found: dict[str, Link] = {}
    problems = []
    for link_type in STATED_TYPES:
        for path in links.paths(project, link_type):
            try:
                link = _load(project, path, link_type)
            except UserError as error:
                problems.append(str(error))
                continue
            found[link.id] = min(found.get(link.id, link), link, key=lambda e: e.valid_until or "~")
    return list(found.values()), problems


def stage(draft: Draft, stated: Iterable[Link]) -> None:
    """Add the files of these links to a draft. A link that is there already changes nothing."""
    for link in stated:
        draft.write(*record(link))


def record(link: Link) -> tuple[str, str]:
    """The path and text of the file that states `link`, or that ends it."""
    fields = {"version": links.VERSION} | {k: v for k, v in link._asdict().items() if v != ""}
    del fields["origin"]
    text = files.printable(json.dumps(fields, ensure_ascii=False, indent=2)) + "\n"
    if len(text.encode()) > links.MAX_BYTES:
        raise UserError(f"A link may take {links.MAX_BYTES:,} bytes. Nothing was saved.")
    return f"{links.FOLDER}/{link.type}/{link.id}.{_digest(text)[:6]}.json", text


def parse(fields: dict[str, Any], name: str) -> Link:
    """The link in a record or in `Link._asdict()`. Raises UserError that starts with `name`."""
    if formats.is_newer(fields, links.VERSION):
        raise UserError(f"{name}: written by a newer version. Upgrade knowledge-graph.")
    texts = {key: fields.get(key) or "" for key in _TEXTS}
    for key, value in texts.items():
        if not isinstance(value, str) or not (value or key not in ("source", "target")):
            raise UserError(f"{name}: {key} must be a text.")
        if value and key.startswith("valid_"):
            texts[key] = _moment(value, f"{name}: {key}")
    strength = fields.get("strength", 1)
    if type(strength) not in (int, float) or not 0 <= strength <= 1:
        raise UserError(f"{name}: strength must be a number from 0 to 1.")
    link = Link(**{k: files.printable(v) for k, v in texts.items()}, strength=float(strength))
    if link.type not in STATED_TYPES:
        raise UserError(f"{name}: type must be one of {', '.join(STATED_TYPES)}.")
    if not ID_FORM.fullmatch(link.id):
        raise UserError(f"{name}: id must be lower-case letters, digits and hyphens.")
    return link


def with_id(link: Link, taken: Iterable[Link]) -> Link:
    ids = {each.id for each in taken}
    while not link.id or link.id in ids:
        link = link._replace(id=_digest(ascii(link))[:12])
    return link


def stamps(project: Project) -> list[str]:
    """A value that changes when a link's file does."""
    paths = (path for link_type in STATED_TYPES for path in links.paths(project, link_type))
    return [path + localfiles.stamp(project.path(path)) for path in paths]


def _load(project: Project, path: str, link_type: str) -> Link:
    text = files.read_text(project.path(path), path, links.MAX_BYTES).readable
    fields = limits.parse_json(text, path)
    if not isinstance(fields, dict):
        raise UserError(f"{path}: expected a JSON object with a source and a target.")
    # Hooks go by the folder alone.
    if fields.get("type", link_type) != link_type:
        raise UserError(f"{path}: its type must be {link_type}, as its folder says.")
    return parse({"type": link_type} | fields, path)


def _moment(text: str, label: str) -> str:
    with suppress(ValueError):
        if _MOMENT.fullmatch(found := links.moment(text)) and datetime.fromisoformat(found):
            return found
    raise UserError(f"{label} must look like 2026-03-01 or 2026-03-01T09:30:00Z.")


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
