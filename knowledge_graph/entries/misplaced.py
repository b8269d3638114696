"""Nodes that lie in harm's way, and moving them under `.claude/rules/`."""

import os
import posixpath
import re

from knowledge_graph.documents import frontmatter
from knowledge_graph.entries import generated, hazards, nodes, parser, placement, references
from knowledge_graph.entries.draft import Draft
from knowledge_graph.entries.markup import CODE_SPAN
from knowledge_graph.entries.model import Entry
from knowledge_graph.runtime.project import ROOT_MODULE, Project, module_of

_GUIDES = ("CLAUDE.md", "AGENTS.md")
# A guide in one of these is likely meant to ship, for the projects that are made from it.
_SCAFFOLD = re.compile(r"template|scaffold|starter|fixture|testdata|example|sample|\{\{", re.I)
_RELATIVE_LINK = re.compile(rf"{CODE_SPAN.pattern}|(?<=\]\()(?![\w+.-]+:|[/#<])([^\s)]+)", re.S)


def harm(project: Project, path: str, text: str) -> str:
    """What comes of the node lying there, as a sentence; empty if nothing does."""
    module, name = nodes.module_of_node(path), path.rpartition("/")[2]
    if name.upper() not in map(str.upper, _GUIDES) or placement.setting(project) == "module":
        return ""
    has_ours = bool(ours_in(path, text))
    if has_ours and generated.is_guide(project, path, text):
        return "this file is generated, so our rules in it will be lost"
    # `docs/agents.md` is a page, and hosts look for the root's guides where they are.
    is_meant = name not in _GUIDES or _SCAFFOLD.search(module)
    if module == ROOT_MODULE or (is_meant and not has_ours) or nodes.is_blank(text):
        return ""
    if module.startswith(".") and not has_ours:
        return ""
    reason = hazards.of_module(project, module)
    return f"a node does not belong in this folder: {reason}" if reason else ""


def ours_in(path: str, text: str) -> list[Entry]:
    if "<!-- kg " not in text:
        return []
    found = parser.parse(text, path, nodes.module_of_node(path))
    return [each.rule for each in found if each.rule.origin != "prose"]


def move(draft: Draft, path: str) -> str:
    """Returns the node's new file. Of a generated guide, only our rules go there."""
    project = draft.project
    text = nodes.load(project, path).readable
    target, lead = placement.apart_file(project, nodes.module_of_node(path))
    if generated.is_guide(project, path, text):
        for rule in ours_in(path, text):
            draft.remove(rule)
            draft.add_at(rule, target, lead)
        return target
    # A link or a pointer to the guide beside it has nothing of its own to bring.
    holder = nodes.followed(project, path, text)
    if holder == path or module_of(holder) != module_of(path):
        front = lead.rpartition("\n\n")[0]
        draft.append(target, _relinked(project, path, text, target), front)
    if not os.path.islink(project.path(path)):  # A draft would delete what it leads to.
        draft.delete(path)
    return target


def _relinked(project: Project, path: str, text: str, target: str) -> str:
    """`text` with its imports and links counted from the folder of `target`."""
    folder, new_folder = module_of(path), module_of(target)

    def from_there(link: re.Match[str]) -> str:
        return posixpath.relpath(f"/{folder}/{link[3]}", f"/{new_folder}") if link[3] else link[0]

    for written, found in references.targets(project, path, text).items():
        is_guide_beside = found and found in (nodes.inside(folder, name) for name in _GUIDES)
        if found:
            new = "" if is_guide_beside else "@" + posixpath.relpath(f"/{found}", f"/{new_folder}")
            text = new.join(re.split(rf"(?<![\w/@`])@{re.escape(written)}(?!\w)", text))
    front, body = frontmatter.split_as_hosts(_RELATIVE_LINK.sub(from_there, text))
    # Hosts strip front matter and comments alike, and the new file has front matter of its own.
    return (f"<!--\n{front}-->\n" if front else "") + body.lstrip("\n")
