"""What one session teaches: corrections, failures with their fixes, and decisions."""

import os
import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from knowledge_graph.core import tree
from knowledge_graph.entries import scopes
from knowledge_graph.entries.model import new_id
from knowledge_graph.lifecycle import recurring_errors
from knowledge_graph.runtime.commands import diagnostics, mentions
from knowledge_graph.runtime.guard import solutions
from knowledge_graph.runtime.project import ROOT_MODULE, Project, module_of
from knowledge_graph.runtime.text import masking, tokens
from knowledge_graph.runtime.text.sections import MARKER
from knowledge_graph.runtime.transcripts import keeping
from knowledge_graph.runtime.transcripts.turns import Turn
from knowledge_graph.sessions import repairs, statements

Sort = Literal["correction", "failure", "decision"]

_CITES_A_RULE = re.compile(r"\brules?\b|knowledge-graph|handoff|CLAUDE\.md|AGENTS\.md")
_TYPOS = ("SyntaxError", "IndentationError", "TabError")


class Lesson(NamedTuple):
    id: str  # of its candidate, and the same in every session that teaches it
    sort: Sort
    text: str
    module: str
    time: int


def stated(project: Project, turns: Iterable[Turn]) -> Iterator[Lesson]:
    is_reply = False
    for turn in turns:
        for sort, sentence in _statements(turn, is_reply):
            if masking.MASK not in (text := tree.portable(project, sentence)):
                named = map(project.relative, mentions.named_files(text, [project.root]))
                module = _module(project, filter(None, named))
                yield Lesson(new_id(module, text), sort, text, module, int(turn.time))
        is_reply = is_reply or turn.role != "user"


def repaired(project: Project, turns: Iterable[Turn]) -> Iterator[Lesson]:
    for repair in repairs.repairs(turns):
        for problem in diagnostics.problems(tree.portable(project, repair.failure.error))[:1]:
            if repair.files and problem.text.startswith(_TYPOS):
                continue
            error, command = tokens.shorten(problem.text, 50), tokens.shorten(repair.command, 25)
            text = tree.portable(project, recurring_errors.rule_text(error, repair.remedy, command))
            # With the id that hooks give it, an error is one candidate whoever saw it.
            fixed = module_of(repair.files[0]) if repair.files else ROOT_MODULE
            key = solutions.key_of(problem.message)
            lesson_id = recurring_errors.entry_id(fixed, key, problem.details["file"])
            module = _module(project, repair.files)
            if masking.MASK not in text:
                yield Lesson(lesson_id, "failure", text, module, int(repair.failure.time))


def _statements(turn: Turn, is_reply: bool) -> list[tuple[Sort, str]]:
    """What we told the user or the agent is no evidence when they repeat it."""
    said = turn.text.partition(MARKER)[0]
    if turn.role == "user":
        found: dict[str, Sort] = dict.fromkeys(statements.decisions(said, by_user=True), "decision")
        found |= dict.fromkeys(statements.corrections(said, is_reply), "correction")
        return [(sort, sentence) for sentence, sort in found.items()]
    if turn.role == "assistant" and turn.tool != keeping.OURS:
        chosen = statements.decisions(said, by_user=False)
        return [("decision", each) for each in chosen if not _CITES_A_RULE.search(each)]
    return []


def _module(project: Project, paths: Iterable[str]) -> str:
    module = scopes.common_module([module_of(path) for path in paths])
    return module if os.path.isdir(project.path(module)) else ROOT_MODULE
