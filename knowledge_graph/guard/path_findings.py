"""What a change shows of the checks on paths: not who wrote a file, nor what was run."""

from knowledge_graph.core.phrases import counted
from knowledge_graph.runtime.guard import checks, finding
from knowledge_graph.runtime.guard.checks import Check
from knowledge_graph.runtime.guard.finding import Finding
from knowledge_graph.runtime.project import Project


def find(project: Project, paths: list[str]) -> list[Finding]:
    """One finding for each rule. They are advice, as a generator may have made the change."""
    found = []
    for check in checks.in_force(project, paths):
        if protected := check.matching("protect", paths):
            news = f"is protected by rule {check.id}"
            found.append((check, _finding(finding.PROTECTED_PATH, check, protected, news)))
        if owing := check.matching("when", paths):
            news = f"calls for `{check.meta.get('run')}` by rule {check.id}"
            found.append((check, _finding(finding.OWED_STEP, check, owing, news)))
    return [each for check, each in found if checks.stands(project, check)]


def _finding(kind: str, check: Check, paths: list[str], news: str) -> Finding:
    more = f", like {counted(len(paths) - 1, 'other changed file')}" if paths[1:] else ""
    message = f"{news}{more}: {check.text}"
    return Finding(kind, paths[0], 1, message, check.id, " ".join([check.id, *paths]))
