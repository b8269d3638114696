"""Making confidence mean the same in every repository, by what a replay of this one shows."""

import json
import sqlite3
import zlib
from bisect import bisect_left
from collections import defaultdict
from typing import NamedTuple

from knowledge_graph.core import index, memo
from knowledge_graph.mining import bursts, gitlog, history, replay
from knowledge_graph.mining.replay import Guess, Trial
from knowledge_graph.runtime.prediction import predict
from knowledge_graph.runtime.prediction.predict_weights import WEIGHTS
from knowledge_graph.runtime.project import Project

WINDOW = 400  # commits
QUIET = 2.0  # a gate that no confidence passes
# How hard the fit is pulled toward no correction, so that a few trials change little.
_PRIOR = 20
_ENOUGH_TO_JUDGE = 20
_REFIT_EVERY = 25

_SCHEMA = f"""
-- Scores under weights {zlib.crc32(repr(WEIGHTS).encode())}: other weights rebuild the index.
CREATE TABLE trials (
    commit_id INTEGER PRIMARY KEY,
    hash TEXT NOT NULL,
    trials TEXT NOT NULL  -- JSON: a list of replay.Trial
);
CREATE TABLE calibration (
    level TEXT, known INTEGER, slope REAL, shift REAL, gate REAL, PRIMARY KEY (level, known)
);
CREATE TABLE predict_user (address TEXT NOT NULL);  -- so that a hook need not ask git
"""


class Calibration(NamedTuple):
    slope: float
    shift: float
    gate: float

    def confidence(self, score: float) -> float:
        return predict.confidence(score, self.slope, self.shift)


class Timeline:
    """The calibration that a refresh would have reached before each of the commits tried."""

    def __init__(self, trials: list[Trial]) -> None:
        """`trials` has the oldest first."""
        self._ids = sorted({trial.commit_id for trial in trials})
        self._fits = []
        for end in range(0, len(self._ids), _REFIT_EVERY):
            first, last = self._ids[max(0, end - WINDOW)], self._ids[end]
            earlier = [trial for trial in trials if first <= trial.commit_id < last]
            self._fits.append(_fit_each(earlier, last - 1))

    def before(self, commit_id: int, level: str, known: bool) -> Calibration:
        return self._fits[bisect_left(self._ids, commit_id) // _REFIT_EVERY][level, known]


def in_use(db: sqlite3.Connection, level: str) -> Calibration:
    """The calibration that applies to the user now."""
    known = "EXISTS (SELECT 1 FROM commits, predict_user WHERE focused AND author = address)"
    query = f"SELECT slope, shift, gate FROM calibration WHERE level = ? AND known = {known}"
    return Calibration(*db.execute(query, (level,)).fetchone())


def stored_trials(db: sqlite3.Connection) -> list[Trial]:
    """Those of the latest WINDOW commits, oldest first."""
    rows = db.execute("SELECT trials FROM trials ORDER BY commit_id")
    return [Trial(*fields) for row in rows for fields in json.loads(row[0])]


def _fit_each(trials: list[Trial], commits: int) -> dict[tuple[str, bool], Calibration]:
    guesses: dict[tuple[str, bool], list[Guess]] = {column: [] for column in WEIGHTS}
    for trial in trials:
        guesses[trial.level, trial.known] += trial.guesses
    return {column: fit(found, commits) for column, found in guesses.items()}


def fit(guesses: list[Guess], commits: int) -> Calibration:
    """The calibration that these outcomes call for, in a history of so many commits."""
    slope, shift = platt(guesses)
    outcomes = [(predict.confidence(score, slope, shift), right) for score, right in guesses]
    return Calibration(slope, shift, _gate(outcomes, predict.usual_gate(commits)))


def platt(guesses: list[Guess]) -> tuple[float, float]:
    """Logistic regression of the outcome on the score, by Newton's method."""
    slope, shift = 1.0, 0.0
    for _ in range(20):
        by_slope, by_shift = _PRIOR * (slope - 1), _PRIOR * shift
        xx, x1, ones = float(_PRIOR), 0.0, float(_PRIOR)
        for score, right in guesses:
            chance = predict.confidence(score, slope, shift)
            by_slope += (chance - right) * score
            by_shift += chance - right
            spread = chance * (1 - chance)
            xx, x1, ones = xx + spread * score * score, x1 + spread * score, ones + spread
        determinant = xx * ones - x1 * x1
        steps = (ones * by_slope - x1 * by_shift, xx * by_shift - x1 * by_slope)
        # Far from the answer, a full step can overshoot it.
        length = max(map(abs, steps)) / determinant
        scale = determinant * max(1, 2 * length)
        slope, shift = slope - steps[0] / scale, shift - steps[1] / scale
        if length < 1e-3:
            break
    # Calibration never reverses the ranking.
    return max(slope, 0.05), shift


def _gate(outcomes: list[tuple[float, bool]], lowest: float) -> float:
    """The lowest gate above which guesses were right at least half of the time."""
    was_poor = False
    for gate in (tenths / 10 for tenths in range(round(lowest * 10), 10)):
        spoken = [right for chance, right in outcomes if chance >= gate]
        if len(spoken) < _ENOUGH_TO_JUDGE:
            return QUIET if was_poor else gate
        if sum(spoken) >= len(spoken) / 2:
            return gate
        was_poor = True
    return QUIET


def _update_trials(project: Project, db: sqlite3.Connection) -> None:
    wanted = set(replay.latest_commits(db, WINDOW).items())
    tried = {(number, name) for number, name in db.execute("SELECT commit_id, hash FROM trials")}
    missing = dict(wanted - tried)
    found: dict[int, list[Trial]] = defaultdict(list)
    for trial in replay.replay(project, db, sorted(missing)):
        found[trial.commit_id].append(trial)
    with index.writing(db):
        db.executemany("DELETE FROM trials WHERE commit_id = ? AND hash = ?", tried - wanted)
        rows = [(number, missing[number], json.dumps(trials)) for number, trials in found.items()]
        db.executemany("INSERT INTO trials VALUES (?, ?, ?)", rows)


@memo.once
def _user(project: Project) -> str:
    return gitlog.identity(project.root)


def _fingerprint(project: Project, db: sqlite3.Connection) -> str:
    return f"{index.fingerprint_of(db, history.PART)} {_user(project)}"


def _update(project: Project, db: sqlite3.Connection) -> None:
    _update_trials(project, db)
    fitted = _fit_each(stored_trials(db), history.count(db))
    rows = [(*column, *calibration) for column, calibration in fitted.items()]
    user = _user(project)
    with index.writing(db):
        db.executemany("INSERT OR REPLACE INTO calibration VALUES (?, ?, ?, ?, ?)", rows)
        db.execute("DELETE FROM predict_user")
        db.execute("INSERT INTO predict_user VALUES (?)", (user,))


PART = index.Part("calibration", _SCHEMA, _fingerprint, _update, needs=(*replay.PARTS, bursts.PART))
