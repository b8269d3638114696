"""Which modules and files are likely to change along with some files, and why."""

from __future__ import annotations

import os
from math import exp

from knowledge_graph.runtime import lookup
from knowledge_graph.runtime.prediction import predict_terms
from knowledge_graph.runtime.prediction.changesets import FILES, LEVELS, Past
from knowledge_graph.runtime.prediction.predict_evidence import explain
from knowledge_graph.runtime.prediction.predict_weights import WEIGHTS
from knowledge_graph.runtime.project import ROOT_MODULE, Project, module_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection
    from sqlite3 import Connection
    from typing import TypedDict

    class Prediction(TypedDict):
        path: str
        confidence: float
        evidence: str
        confident: bool  # more likely than not, by this repository's own record


LIMIT = 10
SPOKEN = 3
GATE = 0.5
# Until there are this many commits, a few coincidences are enough to look like a habit.
YOUNG_COMMITS = 200
YOUNG_GATE = 0.7
MAX_PATHS = 12


def predict(
    project: Project, db: Connection, paths: list[str], only_confident: bool = False
) -> dict[str, list[Prediction]]:
    """Up to LIMIT `modules` and `files`, best first, less `paths`, their modules and the root.

    A path that ends in `/` stands for a module. Parts of the index that are missing add nothing.
    """
    if not paths or not lookup.has_part(db, "history"):
        return {level: [] for level in LEVELS}
    calibrated = lookup.has_part(db, "calibration")
    user = db.execute("SELECT address FROM predict_user").fetchone() if calibrated else None
    past = Past(db, list(dict.fromkeys(paths))[:MAX_PATHS], user[0] if user else "")
    if lookup.has_part(db, "bursts"):
        past.add_bursts()
    if lookup.has_part(db, "imports"):
        past.add_imports()
    return {
        level: _predictions(project, past, level, paths, calibrated, only_confident)
        for level in LEVELS
    }


def rank(past: Past, level: str, paths: Collection[str]) -> list[tuple[str, float]]:
    """Each candidate with its log-odds before calibration, best first."""
    names, terms = predict_terms.measure(past, level, excluded(level, paths))
    weights, newness = WEIGHTS[level, past.knows_author], predict_terms.newness(past)
    scores = dict.fromkeys(names, 0.0)
    for term, values in terms.items():
        if_new, if_old = weights[term]
        weight = newness * if_new + (1 - newness) * if_old
        for name in values.keys() & scores.keys():
            scores[name] += weight * values[name]
    return sorted(scores.items(), key=lambda scored: (-scored[1], scored[0]))


def excluded(level: str, paths: Collection[str]) -> set[str]:
    own = {predict_terms.name_at(level, path) for path in paths}
    # The root's rules are always loaded, so predicting it is worth nothing.
    return own if level == FILES else own | {ROOT_MODULE}


def confidence(score: float, slope: float = 1, shift: float = 0) -> float:
    return 1 / (1 + exp(-max(-30, slope * score + shift)))


def usual_gate(commits: int) -> float:
    return YOUNG_GATE if commits < YOUNG_COMMITS else GATE


def _predictions(
    project: Project,
    past: Past,
    level: str,
    paths: list[str],
    calibrated: bool,
    only_confident: bool,
) -> list[Prediction]:
    query = "SELECT slope, shift, gate FROM calibration WHERE level = ? AND known = ?"
    fitted = calibrated and past.db.execute(query, (level, past.knows_author)).fetchone()
    slope, shift, gate = fitted or (1, 0, usual_gate(past.now))
    found: list[Prediction] = []
    chances = _of_folders(past, level, paths) or [
        (name, confidence(score, slope, shift)) for name, score in rank(past, level, paths)
    ]
    for name, chance in chances:
        is_confident = len(found) < SPOKEN and round(chance, 3) >= gate
        if len(found) == LIMIT or (only_confident and not is_confident):
            break
        if _exists(project, past, level, name):
            found.append(
                {
                    "path": name,
                    "confidence": round(chance, 3),
                    "evidence": explain(past, level, name),
                    "confident": is_confident,
                }
            )
    return found


def _of_folders(past: Past, level: str, paths: list[str]) -> list[tuple[str, float]]:
    """The model was fitted to files, and would take a folder for a new file in it."""
    if not all(path.endswith("/") for path in paths):
        return []
    own = excluded(level, paths)
    found = [each for each in predict_terms.shares(past, level).items() if each[0] not in own]
    return sorted(found, key=lambda each: (-each[1], each[0]))


def _exists(project: Project, past: Past, level: str, name: str) -> bool:
    if not os.path.lexists(os.path.join(project.root, name)):
        return False
    # A folder that now holds only other folders has nothing to change.
    if level == FILES or past.is_committed(level, name) or name in past.edited_modules:
        return True
    linked = (*past.imported.values(), *past.importers.values())
    return any(module_of(path) == name for paths in linked for path in paths)
