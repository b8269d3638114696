"""An export as a folder of Markdown that Obsidian opens, and reading such a folder back."""

import json
import posixpath
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from knowledge_graph.core import limits
from knowledge_graph.core.errors import UserError
from knowledge_graph.documents import frontmatter
from knowledge_graph.entries import checks, markup
from knowledge_graph.notes import parser
from knowledge_graph.notes.model import slug
from knowledge_graph.sharing import bundle
from knowledge_graph.sharing.bundle import Bundle
from knowledge_graph.sharing.importers import markdown
from knowledge_graph.sharing.portable import NoteFile, Rule

# Holds all but the notes, which are their own files.
MANIFEST = ".knowledge-graph.json"

_HOME = "Home.md"
_VIEWS = ("modules/", "candidates/", "withdrawn/")
_SETTINGS = {"newFileLocation": "folder", "newFileFolderPath": "notes"}


def pages(found: Bundle) -> dict[str, str]:
    """The text of each file, by its path in the vault."""
    modules = _module_pages(found)
    made = {_path(note): note.text for note in found.notes}
    made |= _linked_pages(found, modules)
    for each in found.candidates:
        entry = each.candidate.entry
        told = {"status": "candidate", "kind": entry.kind, "modules": each.candidate.scope}
        made[f"candidates/{entry.id}.md"] = _page(told, entry.text)
    for entry in (each.entry for each in found.withdrawals):
        told = {"status": "withdrawn", "module": entry.module, **entry.meta}
        made[f"withdrawn/{entry.id}.md"] = _page(told, entry.text)
    made[MANIFEST] = json.dumps(replace(found, notes=[]).as_json(), indent=1, ensure_ascii=False)
    return made | {".obsidian/app.json": json.dumps(_SETTINGS)}


def read(folder: Path) -> Bundle:
    """Notes, and the wording of rules, come back as they were edited."""
    if not (folder / MANIFEST).exists():
        raise UserError(
            f"{folder} has no {MANIFEST}, so `kg export` did not write it. "
            "Nothing was imported: for any other vault, use --from markdown."
        )
    text = limits.read(folder, MANIFEST, limits.MAX_TOTAL_BYTES)
    found = bundle.from_json(limits.parse_json(text, MANIFEST), MANIFEST)
    listed = {f"rules/{rule.name}.md": rule for rule in found.rules}
    found.rules, texts = [], dict(markdown.texts(folder, found))
    for path, rule in listed.items():
        if path in texts:
            with found.trying(path):
                body = frontmatter.split(texts.pop(path), path)[1].strip()
                said = checks.one_line(body.partition("\n\n")[0])
                found.rules.append(replace(rule, entry=replace(rule.entry, text=said)))
    for path, text in texts.items():
        top, _, name = path.partition("/")
        if top in ("notes", "personal"):
            found.notes.append(NoteFile(name, text, top == "personal"))
        elif path != _HOME and not path.startswith(_VIEWS):
            found.notes.append(NoteFile(path, text))
    return found


def _path(note: NoteFile) -> str:
    return f"{'personal' if note.personal else 'notes'}/{note.name}"


def _module_pages(found: Bundle) -> dict[str, str]:
    """Numbered where two modules would have one name."""
    names: dict[str, str] = {}
    for module in sorted({module for rule in found.rules for module in rule.modules}):
        name = f"modules/{'root' if module == '.' else slug(module)}"
        names[module] = f"{name}-{len(names)}" if name in names.values() else name
    return names


def _linked_pages(found: Bundle, modules: Mapping[str, str]) -> dict[str, str]:
    places = {rule.name: f"rules/{rule.name}" for rule in found.rules} | dict(modules)
    for note in found.notes if found.links else ():
        note_id = parser.parse(note.text, note.name, note.name, note.personal).id
        places[note_id] = posixpath.splitext(_path(note))[0]
    lines: dict[str, list[str]] = defaultdict(list)
    for link in (each.link for each in found.links if not each.link.valid_until):
        ends = (link.source, link.target)
        source, target = (f"[[{places[e]}]]" if e in places else f"`{e}`" for e in ends)
        for end in (*ends, _HOME):
            lines[end].append(f"- {source} {link.type.replace('_', ' ')} {target}")
    made = {
        f"rules/{rule.name}.md": _rule_page(rule, modules, lines[rule.name]) for rule in found.rules
    }
    for module, page in modules.items():
        parts = [f"# `{module}`", *_sections(found, module), "\n".join(lines[module])]
        made[f"{page}.md"] = _page({}, *parts)
    return made | {_HOME: _home(found, modules, lines[_HOME])}


def _rule_page(rule: Rule, modules: Mapping[str, str], links: list[str]) -> str:
    entry = rule.entry
    told = {"section": entry.section, "origin": entry.origin, "evidence": entry.evidence}
    where = ", ".join(f"[[{modules[module]}]]" for module in rule.modules)
    return _page(told | {"by": entry.meta.get("by")}, entry.text, f"In {where}", "\n".join(links))


def _sections(found: Bundle, module: str) -> Iterator[str]:
    entries = [rule.entry for rule in found.rules if module in rule.modules]
    for section, title in markup.TITLES.items():
        if lines := [
            f"- {e.text} ([[rules/{e.id}|{e.id}]])" for e in entries if e.section == section
        ]:
            yield "\n".join([f"## {title}", *lines])


def _home(found: Bundle, modules: Mapping[str, str], links: list[str]) -> str:
    counts = "\n".join(f"- {part}: {count:,}" for part, count in found.counts.items() if count)
    advice = "`kg import` reads back the notes, and the first paragraph of each page in `rules/`."
    lists = {"Modules": [f"- [[{page}]]" for page in modules.values()], "Links": links}
    sections = ("\n".join([f"## {title}", *lines]) for title, lines in lists.items() if lines)
    return _page({}, "# Knowledge", counts, advice, *sections)


def _page(fields: Mapping[str, object], *parts: str) -> str:
    body = "\n\n".join(filter(None, parts))
    return frontmatter.join(frontmatter.changed("", fields, ""), f"{body}\n")
