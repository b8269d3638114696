"""The Python API, which the package exports. Each report is what the command prints as JSON."""

from collections.abc import Sequence

from knowledge_graph.core import index
from knowledge_graph.core.errors import UserError
from knowledge_graph.core.project_choice import open_project
from knowledge_graph.entries import check_fields
from knowledge_graph.guard import check as change_check
from knowledge_graph.lifecycle import entry_actions, entry_messages
from knowledge_graph.mining import prediction
from knowledge_graph.runtime.project import Project
from knowledge_graph.search import query as search
from knowledge_graph.search.answers import Answer
from knowledge_graph.tasks import check_trials
from knowledge_graph.tasks import why as provenance
from knowledge_graph.tasks.code_reasons import answers, reports

__all__ = ["UserError", "check", "open_project", "predict", "query", "remember", "why"]


def query(project: Project, question: str, *, limit: int = search.LIMIT) -> Answer:
    """The best `hits` for a question."""
    return search.ask(project, question, search.Options(limit=limit))


def predict(project: Project, *paths: str) -> prediction.Report:
    """The `modules` and `files` that are likely to change along with `paths`."""
    with index.current(project, *prediction.PARTS) as db:
        return prediction.report(project, db, [_inside(project, path) for path in paths])


def remember(
    project: Project,
    text: str,
    *,
    module: str = ".",
    evidence: Sequence[str] = (),
    candidate: bool = False,
    pattern: str | None = None,
    command: check_fields.Values = (),
    protect: check_fields.Values = (),
    when: check_fields.Values = (),
    run: check_fields.Values = (),
    enforce: bool | None = None,
) -> entry_messages.Saved:
    """Save a rule in a module's node, or as a candidate. The report has its `id` and `status`."""
    meta = check_fields.meta_of(
        pattern=pattern, command=command, protect=protect, when=when, run=run, enforce=enforce
    )
    modules = [_inside(project, module)]
    saved = entry_actions.remember(
        project, text, modules, evidence=evidence, candidate=candidate, meta=meta
    )
    return check_trials.with_trial(project, saved)


def check(
    project: Project, *, staged: bool = False, base: str | None = None
) -> change_check.Report:
    """The `findings` in the working tree, in what is staged, or in all that came since `base`."""
    return change_check.report(project, staged, base)


def why(project: Project, name: str) -> provenance.Report | reports.Report:
    """The `commits` behind `FILE:LINE[-LINE]`, `FILE#symbol` or a commit, likeliest reason first.

    For an id, where that entry came from; for a file or folder, its `entries`.
    """
    return answers.report(project, name)


def _inside(project: Project, path: str) -> str:
    if (relative := project.relative(path)) is None:
        raise UserError(f"{path} is outside the project {project.root}.")
    return relative
