"""Telling what was asked about, and putting the answer together."""

import os
import posixpath
import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from knowledge_graph.core.errors import UserError
from knowledge_graph.core.files import printable
from knowledge_graph.mining import gitlog, reverts
from knowledge_graph.mining.reasons import (
    commits,
    likeness,
    messages,
    pull_requests,
    ranking,
    trail,
)
from knowledge_graph.mining.reasons.ranking import Reason
from knowledge_graph.runtime import git
from knowledge_graph.runtime.guard import languages
from knowledge_graph.runtime.project import Project
from knowledge_graph.runtime.text import quoting, tokens
from knowledge_graph.tasks import why
from knowledge_graph.tasks.code_reasons import related_entries, spans
from knowledge_graph.tasks.code_reasons.reports import CommitJson, PlaceJson, Report
from knowledge_graph.tasks.code_reasons.spans import Span

LIMIT = 5

_COMMIT = re.compile(r"(?:[0-9a-fA-F]{7,64}|HEAD)(?:[~^]\d*)*")
_FILES = 20
_LINE_TOKENS, _TEXT_TOKENS = 80, 400
_NO_GIT = "This file is in no git repository, so it has no history."
_SHALLOW = "This clone is shallow"
_DEEPEN = "`git fetch --unshallow` brings the rest."
_PARTIAL = "This partial clone lacks old contents, and nothing was fetched"


def report(
    project: Project, name: str, relative: Callable[[str], str] = str
) -> Report | why.Report:
    """For a line, a symbol, a commit, an entry, a file or a folder.

    `relative` turns a path as it was typed into the project's name for it.
    """
    if found := about_code(project, name, relative):
        return found
    try:
        return why.report(project, relative(name))
    except why.UnknownEntryError:
        if not (commit := commits.resolve(project.root, name)):
            raise _unknown(project, name) from None
    return _of_commit(project, commit)


def about_code(project: Project, name: str, relative: Callable[[str], str] = str) -> Report | None:
    """None unless `name` spells lines, a symbol, or the hash of a commit that the clone has."""
    path, rest = spans.split(name)
    is_hash = _COMMIT.fullmatch(name)
    if not (path or is_hash) or os.path.exists(project.path(relative(name))):
        return None
    if is_hash:
        commit = commits.resolve(project.root, name)
        return _of_commit(project, commit) if commit else None
    if (inside := project.relative(relative(path))) is None:
        raise UserError(f"{path} is outside the project {project.root}.")
    return _of_span(project, spans.read(project, inside, rest))


def about_question(project: Project, question: str) -> Report | None:
    """For a search that names code. `localhost:8080` and its like are words to search for."""
    name = question.strip().removeprefix("why ").strip(" `?")
    path, _ = spans.split(name)
    is_source = languages.is_known(path) and not any(mark in path for mark in (" ", "://"))
    if path and not (is_source or os.path.isfile(project.path(path))):
        return None
    found = about_code(project, name)
    if not found and _COMMIT.fullmatch(name) and not (name.isdigit() or name.isalpha()):
        raise _unknown(project, name)
    return found


def _unknown(project: Project, name: str) -> UserError:
    if _COMMIT.fullmatch(name):
        hint = f"{_SHALLOW}: {_DEEPEN}" if git.is_shallow(project.root) else "Check the hash."
        return UserError(f"There is no commit {name} in this clone. {hint}")
    return UserError(
        f"There is no entry {name}, and no such file or commit. `kg review` lists candidates, "
        "and `kg why MODULE` the rules of a module."
    )


def _of_commit(project: Project, name: str) -> Report:
    top, _ = _repository(project, ".")
    commit = commits.read(top, name)
    notices = []
    if name in gitlog.shallow_boundary(top):
        commit = replace(commit, paths=())  # Git shows it as adding every file.
        notices.append(f"{_SHALLOW} and ends at this commit, so its files are unknown. {_DEEPEN}")
    elif not commit.changed and len(commit.paths) <= commits.MANY_FILES and git.is_partial(top):
        notices.append(f"{_PARTIAL}: the commit's diff was not read.")
    return {
        "commits": _described(project, [Reason(commit, "", 0)]),
        "entries": related_entries.find(project, [name]),
        "notices": notices,
    }


def _of_span(project: Project, span: Span) -> Report:
    folder, name = posixpath.split(span.path)
    top, prefix = _repository(project, folder)
    reasons, notices = _reasons(top, prefix + name, span) if top else ([], [_NO_GIT])
    hashes = [reason.commit.hash for reason in reasons]
    return {
        "place": _place(span),
        "commits": _described(project, reasons),
        "entries": related_entries.find(project, hashes, span),
        "notices": notices,
    }


def _repository(project: Project, folder: str) -> tuple[str, str]:
    """The top of the repository that holds `folder`, which may be a submodule, and the way down."""
    answer = git.ask(project.path(folder), "rev-parse", "--show-toplevel", "--show-prefix")
    top, _, prefix = answer.partition("\n")
    return top, prefix


def _reasons(top: str, path: str, span: Span) -> tuple[list[Reason], list[str]]:
    lines = {number: span.text[number - 1] for number in span.numbers}
    # Blank lines and lone brackets have no reason of their own.
    lines = {number: text for number, text in lines.items() if likeness.words(text)} or lines
    found = trail.follow(top, path, lines)
    total = sum(likeness.weight(likeness.words(text)) for text in lines.values())
    reasons = ranking.ranked(top, found, total)[:LIMIT]
    notices = []
    if commits.UNCOMMITTED in found.touches:
        earlier = " The commits are about what stood there before." if reasons else ""
        notices.append(f"This code has changes that are not committed.{earlier}")
    if found.cut_off_at:
        end = found.cut_off_at[:7]
        notices.append(f"{_SHALLOW}, and this code is older than its end, {end}. {_DEEPEN}")
    if found.timed_out:
        notices.append(f"Stopped after {trail.SECONDS} s. Fewer lines would go further back.")
    if found.failure and not git.is_partial(top):
        notices.append(f"Older history could not be read: {found.failure}")
    elif found.failure and reasons:
        notices.append(f"{_PARTIAL}: older commits may be missing.")
    elif found.failure:
        notices.append(f"{_PARTIAL}: these commits changed the file, but maybe not these lines.")
        reasons = [Reason(commit, "", 0) for commit in commits.latest(top, path, LIMIT)]
    elif not (reasons or notices):
        notices.append(f"Only commits in {ranking.IGNORE_FILE} have touched this code.")
    return reasons, notices


def _place(span: Span) -> PlaceJson:
    first = span.numbers[0]
    line, comment = spans.comment(span) or (0, "")
    return {
        "path": span.path,
        "line": first,
        "end": span.numbers[-1],
        "symbol": span.symbol,
        "text": _safe(span.text[first - 1], _LINE_TOKENS),
        "comment": {"line": line, "text": _safe(comment, _TEXT_TOKENS)} if comment else None,
    }


def _described(project: Project, reasons: list[Reason]) -> list[CommitJson]:
    found = [reason.commit for reason in reasons]
    if not found:
        return []
    references = {each.hash: messages.references(f"{each.subject}\n{each.body}") for each in found}
    # Each of the two has git read every message since the oldest commit.
    with ThreadPoolExecutor(1) as pool:
        search = pool.submit(pull_requests.of, [c for c in found if not references[c.hash]])
        fates = reverts.fates(Project(found[0].folder), list(references))
        requests = search.result()
    described: list[CommitJson] = []
    for commit, role, _ in reasons:
        fate = fates.get(commit.hash, reverts.Fate("", "", ""))
        paths = (os.path.join(commit.folder, path) for path in commit.paths[:_FILES])
        described.append(
            {
                "commit": commit.hash,
                "subject": _safe(commit.subject, _LINE_TOKENS),
                "explanation": _safe(messages.explanation(commit.body), _TEXT_TOKENS),
                "author": _safe(commit.author, _LINE_TOKENS),
                "time": commit.time,
                "references": [*references[commit.hash][:5], *requests.get(commit.hash, ())],
                "fix": commit.is_fix,
                "reverted_by": fate.reverted_by,
                "revert_reason": _safe(fate.reason, _LINE_TOKENS),
                "came_back_in": fate.came_back_in,
                "files": [_from_root(project, path) for path in paths],
                "file_count": len(commit.paths),
                "role": role,
            }
        )
    return described


def _from_root(project: Project, path: str) -> str:
    return printable(os.path.relpath(path, project.root).replace(os.sep, "/"))


def _safe(text: str, budget: int) -> str:
    return tokens.shorten(quoting.inert(printable(text)), budget)
