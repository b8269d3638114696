"""Fit the prediction model's weights, and write them into the runtime.

python -m benchmarks.prediction_fit HISTORY_OR_REPOSITORY…
"""

import argparse
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchmarks import harness, histories
from knowledge_graph.core import index
from knowledge_graph.mining import calibration, replay
from knowledge_graph.runtime.prediction import predict, predict_terms, predict_weights
from knowledge_graph.runtime.prediction.changesets import LEVELS, Past
from knowledge_graph.runtime.project import Project

Array = NDArray[np.float64]
Case = tuple[str, bool]  # the level, and whether the author is known

# Finished changes are among them, or confidence would be too high when nothing is missing.
_SHARES = (0.5, 0.5, 1)
_RIDGE = 1.0
_HEADER = '''"""The prediction model's weights, written by benchmarks/prediction_fit.py."""

# By level and by whether the user has commits in the history, each term's two weights:
# for a file with no history, and for one with a long history.
WEIGHTS = '''


class Example(NamedTuple):
    """One question, with a row for each candidate."""

    terms: list[str]
    values: Array  # each term times newness, then each times the rest
    changed: Array


def examples(history: histories.History) -> Iterator[tuple[Case, Example]]:
    """Questions about one file, and for every other commit one about several."""
    single = histories.questions(history)
    several = [histories.questions(history, share) for share in _SHARES]
    project = Project(history.folder)
    with index.current(project, *replay.PARTS) as db:
        ids = [row[1] for row in db.execute("SELECT hash, id FROM commits") if row[0] in single]
        for number, rows in replay.step_back(project, db, sorted(ids)):
            name, author = rows[0]["hash"], rows[0]["author"]
            larger = several[number % len(several)][name]
            is_wanted = number % 2 and 1 < len(larger.paths) <= predict.MAX_PATHS
            for paths, truth in [single[name], larger] if is_wanted else [single[name]]:
                for past in replay.pasts(db, paths, author):
                    for level in LEVELS:
                        yield (level, past.knows_author), _example(past, level, truth[level])


def fit(found: list[Example]) -> dict[str, tuple[float, float]]:
    values = np.concatenate([each.values for each in found])
    changed = np.concatenate([each.changed for each in found])
    # One right answer is enough, so each of many counts for less.
    importance = np.concatenate([max(1, e.changed.sum()) ** (-e.changed / 2) for e in found])
    weights = _logistic(values, changed, importance)
    # That makes the scores too modest: rescale them on the guesses that would be shown.
    slope, shift = calibration.platt([guess for each in found for guess in _best(each, weights)])
    pairs = dict(zip(found[0].terms, (slope * weights).reshape(2, -1).T, strict=True))
    pairs["constant"] += shift
    return {term: (round(float(a), 2), round(float(b), 2)) for term, (a, b) in pairs.items()}


def _example(past: Past, level: str, truth: set[str]) -> Example:
    names, terms = predict_terms.measure(past, level, predict.excluded(level, past.paths))
    names = [name for name in names if past.is_committed(level, name)]
    values = np.array([[term.get(name, 0) for name in names] for term in terms.values()]).T
    newness = predict_terms.newness(past)
    blended = np.hstack([newness * values, (1 - newness) * values])
    return Example(list(terms), blended, np.array([name in truth for name in names], float))


def _logistic(values: Array, outcomes: Array, importance: Array) -> Array:
    """Ridge logistic regression, by Newton's method."""
    weights = np.zeros(values.shape[1])
    for _ in range(10):
        chances = 1 / (1 + np.exp(-values @ weights))
        gradient = values.T @ (importance * (chances - outcomes)) + _RIDGE * weights
        curvature = (values.T * (importance * chances * (1 - chances))) @ values
        weights -= np.linalg.solve(curvature + _RIDGE * np.eye(len(weights)), gradient)
    return weights


def _best(example: Example, weights: Array) -> list[replay.Guess]:
    scores = example.values @ weights
    best = np.argsort(-scores)[: predict.SPOKEN]
    return [(float(scores[row]), bool(example.changed[row])) for row in best]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="+", type=Path)
    found: dict[Case, list[Example]] = defaultdict(list)
    with harness.throwaway_home() as scratch:
        for source in histories.sources(parser.parse_args().sources):
            for case, example in examples(histories.load(source, scratch)):
                found[case].append(example)
    weights = {case: fit(found[case]) for case in sorted(found)}
    Path(predict_weights.__file__).write_text(f"{_HEADER}{weights!r}\n", encoding="utf-8")
    subprocess.run([sys.executable, "-m", "ruff", "format", predict_weights.__file__], check=True)


if __name__ == "__main__":
    main()
