"""Finding and reading what is written down."""

import os

from knowledge_graph.core.phrases import items_in
from knowledge_graph.entries import nodes
from knowledge_graph.runtime.project import Project
from knowledge_graph.runtime.text import tokens
from knowledge_graph.search import query, reading, repository_reports
from knowledge_graph.search.answers import HitReport, Reading
from knowledge_graph.tasks.code_reasons import answers, wording

from .binding import READS, REPLY_TOKENS, Tool, capped

_MAX_HITS = 100
_FRAME_TOKENS = 400


def kg_query(
    project: Project,
    question: str,
    limit: int = query.LIMIT,
    kind: str = "",
    category: str = "",
    tag: str = "",
    path: str = "",
    explain: bool = False,
    diverse: bool = False,
    expand: bool = False,
) -> str:
    """Search rules, notes, commits, docs, comments and past work in plain words; ask it why.
    FILE:LINE, FILE#symbol or a commit gives the reasons behind it.
    kind: rule, note, commit, doc, changelog, comment, memory, node, skill, handoff or session."""
    if reasons := answers.about_question(project, question):
        del reasons["commits"][max(1, limit) :]
        return capped(wording.lines(reasons))
    options = query.Options(
        limit=max(1, min(limit, _MAX_HITS)),
        kinds=items_in(kind.lower()),
        categories=items_in(category),
        tags=items_in(tag),
        paths=[nodes.resolve(project, path)] if path else [],
        explain=explain,
        diverse=diverse,
        expand=expand,
    )
    report = query.ask(project, question, options)
    lines = [*report["notices"][-3:], *map(_hit_line, report["hits"])]
    return capped(lines, "More hits were left out. Narrow the question, or filter by path or kind.")


def kg_read_node(project: Project, module_path: str, question: str = "") -> str:
    """The rules for a folder or file, from its nearest node; or the entry with this id.
    Read before editing. question picks the passages of a long one."""
    return shown(reading.read(project, module_path), question or _file_name(module_path))


def shown(found: Reading, question: str = "") -> str:
    """A reading as a reply: whole if it fits, and else its best passages."""
    if not found["path"]:
        return found["notice"]
    details = [found[key] for key in ("section", "status") if key in found]
    lines = [" ".join([f"{found['path']}:{found['line']}", *details, *found.get("evidence", ())])]
    text = reading.compact(found["text"])
    budget = REPLY_TOKENS - _FRAME_TOKENS
    if tokens.estimate(text) + text.count("\n") <= budget:
        lines.append(text)
    else:
        from knowledge_graph.search import cutting  # markdown-it loads slowly.

        lines = cutting.best_passages(found["text"], found["path"], question, budget)
        lines.append(f"Cut to fit. For more, pass a question, or read {found['path']} itself.")
    if also := found.get("also"):
        lines.append(tokens.shorten(f"These apply too: {', '.join(also)}", 150))
    return "\n".join(filter(None, [found.get("notice"), *lines]))


def _file_name(path: str) -> str:
    """A file's name says which passages matter. A folder's is all over its own node."""
    stem, extension = os.path.splitext(os.path.basename(path))
    return stem if extension not in ("", ".md") else ""


def _hit_line(hit: HitReport) -> str:
    details = [query.standing(hit), *(f"id {name}" for name in query.own_id(hit))]
    explained = f" {hit['explain']}" if "explain" in hit else ""
    said = f"{hit['excerpt']} {repository_reports.files_line(hit)}".rstrip()
    return f"{repository_reports.place(hit)} ({', '.join(details)}) {said}{explained}"


TOOLS: tuple[Tool, ...] = ((kg_query, READS), (kg_read_node, READS))
