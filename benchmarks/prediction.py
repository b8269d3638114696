"""Prediction quality: each late commit of some histories, predicted from those before it.

python -m benchmarks.prediction FOLDER_OF_HISTORIES_OR_REPOSITORY…
"""

import argparse
import statistics
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from benchmarks import counted_pairs, harness, histories
from knowledge_graph.core import index
from knowledge_graph.mining import backtest, calibration, replay
from knowledge_graph.runtime.prediction import predict
from knowledge_graph.runtime.prediction.changesets import LEVELS
from knowledge_graph.runtime.project import Project

Figures = Mapping[str, Any]
Case = tuple[str, str]  # the level, and who asks or which baseline answers

_ASKERS = ("author", "unknown")


def measure(history: histories.History, share: float = 0) -> dict[Case, Figures]:
    """The figures at a confidence of 0.5, calibrated as a refresh would have been by then."""
    trials: list[replay.Trial] = []
    answers = list(_answers(history, histories.questions(history, share), trials))
    timeline = calibration.Timeline(sorted(trials))
    outcomes: dict[Case, list[backtest.Outcome]] = defaultdict(list)
    for asker, answer in answers:
        outcome = backtest.outcome(answer, timeline)._replace(gate=predict.GATE)
        outcomes[answer.level, asker].append(outcome)
    return {case: backtest.figures(found) for case, found in outcomes.items()}


def baselines(history: histories.History, share: float = 0) -> dict[Case, Figures]:
    questions = histories.questions(history, share)
    outcomes: dict[Case, list[backtest.Outcome]] = defaultdict(list)
    for name, key in counted_pairs.KEYS.items():
        for level, outcome in counted_pairs.outcomes(history, questions, key):
            outcomes[level, name].append(outcome)
    return {case: backtest.figures(found) for case, found in outcomes.items()}


def _answers(
    history: histories.History, questions: dict[str, histories.Question], trials: list[replay.Trial]
) -> Iterator[tuple[str, replay.Trial]]:
    """Adds the product's own trials to `trials` on the way, to calibrate with."""
    project = Project(history.folder)
    with index.current(project, *replay.PARTS) as db:
        ids = list(replay.latest_commits(db, len(questions) + calibration.WINDOW))
        for number, rows in replay.step_back(project, db, ids):
            trials += replay.trials_of(db, rows)
            if question := questions.get(rows[0]["hash"]):
                views = replay.pasts(db, question.paths, rows[0]["author"])
                for level, truth in question.truth.items():
                    found = [replay.trial(number, past, level, truth, []) for past in views]
                    yield from zip(_ASKERS, (found[0], found[-1]), strict=True)


def _mean(several: list[Figures]) -> Figures:
    values = {key: [v for each in several if (v := each[key]) is not None] for key in several[0]}
    return {key: statistics.mean(found) if found else None for key, found in values.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="+", type=Path)
    parser.add_argument("--share", type=float, default=0, help="of a commit to ask about: 0 to 1")
    arguments = parser.parse_args()
    with harness.throwaway_home() as scratch:
        loaded = (histories.load(each, scratch) for each in histories.sources(arguments.sources))
        results = {
            each.name: measure(each, arguments.share) | baselines(each, arguments.share)
            for each in loaded
        }
    for level in LEVELS:
        for asker in (*_ASKERS, *counted_pairs.KEYS):
            rows = {name: found[level, asker] for name, found in results.items() if found}
            if not rows:
                parser.error("no history is long enough: the first 200 commits are never asked")
            rows["mean"] = _mean(list(rows.values()))
            header = [f"{level}, {asker}", *rows["mean"]]
            harness.print_table(header, [[name, *row.values()] for name, row in rows.items()])
            print()


if __name__ == "__main__":
    main()
