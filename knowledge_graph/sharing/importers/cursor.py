"""Cursor's rules: the files in `.cursor/rules/`, at any depth, and the older `.cursorrules`."""

import posixpath
import re
from pathlib import Path

from knowledge_graph.core import limits
from knowledge_graph.core.errors import UserError
from knowledge_graph.documents import frontmatter
from knowledge_graph.sharing.bundle import Bundle
from knowledge_graph.sharing.importers import drafting, markdown
from knowledge_graph.sharing.portable import NoteFile

_FOLDER = ".cursor/rules/"
_OLD_FILE = ".cursorrules"
# Commas inside braces, as in `*.{ts,tsx}`, belong to the pattern.
_GLOB = re.compile(r"(?:\{[^{}]*\}|[^,])+")


def is_one(source: Path) -> bool:
    is_named = source.suffix.lower() == ".mdc" or source.name.lower() == _OLD_FILE
    if is_named or ".cursor" in source.absolute().parts[-2:]:
        return True
    has_rules = source.is_dir() and any(source.glob("*.[mM][dD][cC]"))
    if has_rules and (pages := limits.listed(source, markdown.is_page)):
        raise UserError(
            f"{source} holds Cursor rules and other Markdown, such as {pages[0]}. Nothing was "
            "imported: take the rules with --from cursor, and the rest with --from markdown."
        )
    return has_rules


def read(source: Path) -> Bundle:
    found = Bundle()
    # A rule is known by the end of its path, which the source may start in the middle of.
    lead = {".cursor": ".cursor/", "rules": _FOLDER}.get(source.absolute().name, "")

    def is_rule(name: str) -> bool:
        name = f"{lead}{name}".lower()
        return name.endswith((".mdc", _OLD_FILE)) or (_FOLDER in name and name.endswith(".md"))

    for name, text in markdown.texts(source, found, is_rule, (".cursor", _OLD_FILE)):
        module, _, inner = f"{lead}{name}".rpartition(_FOLDER)
        if text.strip():
            with found.trying(name):
                found.notes.append(_note(module, inner, text))
    return found


def _note(module: str, name: str, text: str) -> NoteFile:
    given, body = drafting.loosely(text, name)
    is_old = name.lower().endswith(_OLD_FILE)
    if is_old:
        module, name = module + name[: -len(_OLD_FILE)], "cursorrules"
    stem = posixpath.splitext(name)[0].removesuffix("/RULE")
    is_always = is_old or frontmatter.text_of(given.pop("alwaysapply", "")).lower() == "true"
    globs = [module + glob for glob in _globs(given.pop("globs", ""))]
    if is_always:  # Cursor then ignores them.
        globs = []
    fields = {
        "applies-when": frontmatter.text_of(given.pop("description", "")),
        "paths": globs or ([module.rstrip("/")] if module else None),
        "tags": ["cursor", *["always"] * is_always],
        "evergreen": True,
    }
    return NoteFile(f"notes/cursor/{module}{stem}.md", drafting.text_of(given | fields, body))


def _globs(value: object) -> list[str]:
    written = ",".join(frontmatter.list_of(value if isinstance(value, list) else [value]))
    if written.startswith("[") and written.endswith("]"):
        written = written[1:-1]
    return [glob for each in _GLOB.findall(written) if (glob := each.strip(" \"'"))]
