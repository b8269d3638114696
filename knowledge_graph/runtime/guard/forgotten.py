"""The file that nearly always changes along with those that did change, and has not."""

from __future__ import annotations

from knowledge_graph.runtime.guard.finding import FORGOT_FILE, Finding
from knowledge_graph.runtime.prediction import changesets, predict

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection

    from knowledge_graph.runtime.project import Project

# Far above what it takes to name a file as a hint: most finished work has forgotten nothing.
CONFIDENCE = 0.8


def find(project: Project, db: Connection, changed: list[str]) -> list[Finding]:
    """The likeliest such file, if there is one. A sweep has no companions."""
    if len(changed) > changesets.MAX_SIZE:
        return []
    likely = predict.predict(project, db, changed, only_confident=True)[changesets.FILES]
    return [
        Finding(FORGOT_FILE, path, 1, f"was probably forgotten: {best['evidence']}", path, path)
        for best in likely[:1]
        if best["confidence"] >= CONFIDENCE and (path := best["path"])
    ]
