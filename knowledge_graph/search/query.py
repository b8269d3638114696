"""Answering a question from everything that the project's index holds."""

import heapq
import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from knowledge_graph.catalog import note_catalog, note_index, rule_index
from knowledge_graph.core import index, memo
from knowledge_graph.core.errors import UserError
from knowledge_graph.documents.excerpts import excerpt
from knowledge_graph.documents.semantic import Meaning
from knowledge_graph.entries import markup, nodes
from knowledge_graph.notes.model import CATEGORIES, known_category
from knowledge_graph.notes.parser import tags_of
from knowledge_graph.packs import verified_files
from knowledge_graph.runtime.knowledge import links
from knowledge_graph.runtime.project import Project
from knowledge_graph.runtime.search import retrieval, terms, usage
from knowledge_graph.runtime.search.retrieval import Hit
from knowledge_graph.search import (
    backlog,
    commit_source,
    confidence,
    conversations,
    interleaving,
    node_source,
    repository_reports,
    repository_search,
    skill_source,
    unanswered,
)
from knowledge_graph.search.answers import Answer, Explanation, HitReport

# Every source of documents in the project's index.
_SOURCES = (node_source.PART, note_index.PART, skill_source.PART)
PARTS = (*_SOURCES, commit_source.PART)
KINDS = ("node", "rule", "note", "skill", *conversations.KINDS, *repository_search.KINDS)
LIMIT = 8
NOT_COVERED = "Nothing here covers this question."

_RELEVANCE = 0.6  # against novelty, in a diverse list


@dataclass(frozen=True)
class Options:
    """A hit must pass every filter that is given, by any one of its values."""

    limit: int = LIMIT
    kinds: Sequence[str] = ()
    categories: Sequence[str] = ()
    tags: Sequence[str] = ()
    paths: Sequence[str] = ()
    explain: bool = False
    diverse: bool = False
    expand: bool = False  # whether the neighbours of the best hits follow them
    semantic: bool | None = None  # as the setting has it
    logged: bool = True  # whether a question that nothing covers is kept, to be written about
    patient: bool = False  # whether to read a long history first, unless a refresh is at it

    def __post_init__(self) -> None:
        if unknown := [kind for kind in self.kinds if kind not in KINDS]:
            raise UserError(f"{unknown[0]} is no kind of hit. Choose from {', '.join(KINDS)}.")


class Search:
    """An index that is current, ready for any number of questions."""

    def __init__(
        self,
        project: Project,
        notes: note_catalog.Catalog,
        said: conversations.Conversations,
        options: Options,
        repository: repository_search.Repository | None = None,
    ) -> None:
        self.project = project
        self.notes = notes
        self.db = notes.stores[0]
        self.options = options
        self._said = said
        self._repository = repository or repository_search.Repository(project, self.db)
        self._labels = _labels(project, options)
        self._superseded = links.superseded(project)
        self._used = usage.recent(project)
        self._meaning = Meaning(project, notes.stores, options.semantic)
        self.problems = problems(self.db) + notes.problems() + said.problems + self._meaning.notices

    def hits(self, question: str) -> list[Hit]:
        limit, diverse = self.options.limit, self.options.diverse
        wanted = limit * 3 if diverse else limit
        near = self._meaning.to(question)
        found = retrieval.find(
            self.notes.stores, question, wanted, self._labels, nearness=near, used=self._used
        )
        return _diversified(found, limit) if diverse else found

    def covers(self, question: str) -> bool:
        found = self._from_repository(self._repository.hits(question, LIMIT), question)
        return _covered(self.hits(question)) or _answered(found)

    def answer(self, question: str) -> Answer:
        """The report of `kg query`. A question that nothing written down covers is logged."""
        written, limit = self.hits(question), self.options.limit
        repository = self._repository.hits(question, limit)
        found = self._from_repository(repository, question)
        is_settled = _covered(written) or _answered(found) or self._repository.left
        if self.options.logged and not is_settled and not self._labels:
            unanswered.log(self.project, question)
        known = []
        for hit in _merged(written, self._said.hits(question, limit))[:limit]:
            known.append(self._described(hit))
            if repository and confidence.is_beside_the_point(hit, repository[0], question):
                known[-1]["confidence"] = "low"
        described = interleaving.combined(question, known, found)[:limit]
        covered = _answered(described)
        if self.options.expand and described:
            from knowledge_graph.search import expansion  # Most questions need none of the graph.

            described += expansion.neighbours(self.project, self.db, described, limit)
        return {
            "question": question,
            "hits": described,
            "covered": covered,
            "notices": [*self.problems, *self._repository.notices(covered)]
            + ([] if covered else self._uncovered()),
        }

    def _from_repository(self, hits: list[Hit], question: str) -> list[HitReport]:
        found = []
        for hit in hits:
            report = repository_reports.described(hit, confidence.answers(hit, hits[0], question))
            if self.options.explain:
                report["explain"] = self._explained(hit)
            found.append(report)
        return found

    def _uncovered(self) -> list[str]:
        """A path that is gone may still have notes about it, so it is no error."""
        gone = (p for p in self.options.paths if not os.path.lexists(self.project.path(p)))
        return [*(f"There is no file or folder {path}." for path in gone), NOT_COVERED]

    def _described(self, hit: Hit) -> HitReport:
        text, skipped = excerpt(hit.text, hit.words.terms)
        is_rule = hit.kind == "node" and hit.ref
        described: HitReport = {
            "id": hit.ref if is_rule else hit.key,
            "kind": "skill" if "skill" in hit.data else "rule" if is_rule else hit.kind,
            "path": hit.path,
            "line": max(1, hit.line + skipped),
            "excerpt": text,
            "score": round(hit.score, 3),
            "confidence": hit.confidence,
        }
        if hit.kind == "note":
            described["title"] = hit.title
            described["excerpt"] = f"{'Superseded: ' * ('superseded' in hit.data)}{text}"
        if successor := self._superseded.get(hit.ref if is_rule else hit.key):
            described["excerpt"] = f"Superseded by {successor}: {text}"
        return described | ({"explain": self._explained(hit)} if self.options.explain else {})

    def _explained(self, hit: Hit) -> Explanation:
        return {
            "sum": {name: round(part, 3) for name, part in hit.parts.items()},
            "times": {name: round(factor, 3) for name, factor in hit.priors.items()},
            "terms": hit.words.terms,
            "coverage": round(hit.words.coverage, 3),
            "use": vars(self._used.get(hit.path) or usage.Usage()),
        }


@contextmanager
def opened(project: Project, options: Options | None = None) -> Iterator[Search]:
    """Without `options`, only rules, notes and skills are searched, by words alone."""
    # A conversation has no category, tag or path, so those filters leave none.
    is_open = options and not (options.categories or options.tags or options.paths)
    kinds = (options.kinds or None) if options and is_open else ()
    chosen = options or Options(semantic=False, patient=True)
    with ExitStack() as stack:
        with memo.one_pass():
            db = stack.enter_context(index.current(project, *_SOURCES))
            has_history = backlog.history_is_ready(project, db, chosen.patient)
            repository = stack.enter_context(
                repository_search.opened(
                    project, db, _repository_kinds(options), chosen.paths, has_history
                )
            )
        notes = stack.enter_context(note_catalog.beside(project, db))
        said = stack.enter_context(conversations.opened(project, kinds))
        yield Search(project, notes, said, chosen, repository)


def ask(project: Project, question: str, options: Options | None = None) -> Answer:
    with opened(project, options or Options()) as search:
        return search.answer(question)


def standing(hit: HitReport) -> str:
    """Why a reported hit is listed: how well it matches, or the link that led to it."""
    if link := hit.get("via"):
        return f"linked: {link['source']} {link['type']} {link['target']}"
    return f"{hit['confidence']} confidence"


def own_id(hit: HitReport) -> list[str]:
    """The hit's id, unless its place serves as one."""
    return [] if hit["id"] == hit["path"] or hit["kind"] in repository_search.KINDS else [hit["id"]]


def problems(db: sqlite3.Connection) -> list[str]:
    """A sentence for each file that could not be read, and so cannot be found."""
    skills = "SELECT json_extract(data, '$.problem') FROM documents WHERE kind = 'skill'"
    of_skills = [row[0] for row in db.execute(skills) if row[0]]
    return rule_index.problems(db) + verified_files.problems(db) + of_skills


def _merged(written: list[Hit], said: list[Hit]) -> list[Hit]:
    """Each list keeps its order, which in a diverse one is not that of the scores."""
    return list(heapq.merge(written, said, key=lambda hit: -hit.score))


def _covered(hits: list[Hit]) -> bool:
    return any(hit.confidence == "high" for hit in hits)


def _answered(hits: list[HitReport]) -> bool:
    return any(hit["confidence"] == "high" for hit in hits)


def _repository_kinds(options: Options | None) -> list[str]:
    """A commit or a comment has no category or tag, so those filters leave none."""
    if not options or options.categories or options.tags:
        return []
    return [kind for kind in repository_search.KINDS if kind in (options.kinds or KINDS)]


def _labels(project: Project, options: Options) -> list[list[str]]:
    # Nothing lies below a file, so one stands for the node above it as well.
    files = [path for path in options.paths if os.path.isfile(project.path(path))]
    above = [node.path for path in files if (node := nodes.nearest(project, path))]
    groups = (
        [f"kind:{kind}" for kind in options.kinds],
        [f"category:{_category(name)}" for name in options.categories],
        [f"tag:{tag}" for tag in tags_of(",".join(options.tags)) or options.tags],
        [f"path:{path}" for path in (*options.paths, *above)],
    )
    return [group for group in groups if group]


def _category(name: str) -> str:
    """A note's category or a rule's section, which may be spelled as its heading is."""
    typed = name.strip().lower()
    sections = (s for s, heading in markup.TITLES.items() if typed in (s, heading.lower()))
    if found := known_category(name) or next(sections, ""):
        return found
    choices = ", ".join([*CATEGORIES, *markup.TITLES])
    raise UserError(f"There is no category {name}. Choose from {choices}.")


def _diversified(hits: list[Hit], limit: int) -> list[Hit]:
    """Maximal marginal relevance: each next hit is the best that repeats least of those before."""
    words = {hit: set(terms.split(hit.text)) for hit in hits}
    repeats = dict.fromkeys(hits, 0.0)
    chosen: list[Hit] = []

    def worth(hit: Hit) -> float:
        return _RELEVANCE * hit.score / hits[0].score - (1 - _RELEVANCE) * repeats[hit]

    while repeats and len(chosen) < limit:
        chosen.append(best := max(repeats, key=worth))
        del repeats[best]
        for hit in repeats:
            repeats[hit] = max(repeats[hit], terms.overlap(words[hit], words[best]))
    return chosen
