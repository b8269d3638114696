"""How well prediction would have done on this repository's own history."""

import sqlite3
from collections.abc import Iterable
from typing import NamedTuple, TypedDict

from knowledge_graph.mining import calibration, replay
from knowledge_graph.mining.replay import Trial
from knowledge_graph.runtime.prediction.changesets import FILES, MODULES
from knowledge_graph.runtime.project import Project

PART = calibration.PART
_PERIODS = 10
_SHORTEST_PERIOD = 20
_BANDS = 5


class Outcome(NamedTuple):
    has_answer: bool
    guesses: list[tuple[float, bool]]  # the best three: confidence, and whether it was right
    gate: float


class Figures(TypedDict):
    """Each is None where there is nothing to measure it on."""

    hit_at_3: float | None
    precision: float | None
    coverage: float | None
    caught: float | None
    false_alarms: float | None


class Summary(Figures):
    queries: int
    answerable: int
    most_edited_hit_at_3: float | None


class Period(Summary):
    until: int


class Level(Summary):
    unknown_author: Figures
    gate: float | None
    periods: list[Period]
    reliability: list[dict[str, float | None]]


class Report(TypedDict):
    commits: int
    modules: Level
    files: Level


def report(project: Project, db: sqlite3.Connection, commits: int | None = None) -> Report:
    """Figures for the latest `commits`, or for those that refresh has tried, which is instant."""
    if commits is None:
        trials = calibration.stored_trials(db)
    else:
        trials = replay.replay(project, db, list(replay.latest_commits(db, commits)))
    timeline = calibration.Timeline(trials)
    return {
        "commits": len({trial.commit_id for trial in trials}),
        "modules": _level(db, MODULES, trials, timeline),
        "files": _level(db, FILES, trials, timeline),
    }


def figures(outcomes: list[Outcome]) -> Figures:
    spoken = [[right for chance, right in o.guesses if chance >= o.gate] for o in outcomes]
    pairs = list(zip(outcomes, spoken, strict=True))
    return {
        "hit_at_3": _mean(any(right for _, right in o.guesses) for o in outcomes if o.has_answer),
        "precision": _mean(right for said in spoken for right in said),
        "coverage": _mean(map(bool, spoken)),
        "caught": _mean(any(said) for o, said in pairs if o.has_answer),
        "false_alarms": _mean(bool(said) for o, said in pairs if not o.has_answer),
    }


def _level(
    db: sqlite3.Connection, level: str, trials: list[Trial], timeline: calibration.Timeline
) -> Level:
    trials = [trial for trial in trials if trial.level == level]
    own = [trial for trial in trials if trial.as_author]
    outcomes = [outcome(trial, timeline) for trial in own]
    length = max(_SHORTEST_PERIOD, -(-len(own) // _PERIODS))
    periods = [slice(max(0, end - length), end) for end in range(len(own), 0, -length)][::-1]
    gate = calibration.in_use(db, level).gate
    return {
        **_summary(own, outcomes),
        "unknown_author": figures([outcome(t, timeline) for t in trials if not t.known]),
        "gate": None if gate == calibration.QUIET else gate,
        "periods": [
            {"until": _time(db, own[each][-1]), **_summary(own[each], outcomes[each])}
            for each in periods
        ],
        "reliability": _reliability([guess for each in outcomes for guess in each.guesses]),
    }


def _summary(trials: list[Trial], outcomes: list[Outcome]) -> Summary:
    popular = [trial.popular_hit for trial in trials if trial.has_answer]
    return {
        "queries": len(trials),
        "answerable": len(popular),
        **figures(outcomes),
        "most_edited_hit_at_3": _mean(popular),
    }


def outcome(trial: Trial, timeline: calibration.Timeline) -> Outcome:
    fitted = timeline.before(trial.commit_id, trial.level, trial.known)
    guesses = [(fitted.confidence(score), right) for score, right in trial.guesses]
    return Outcome(trial.has_answer, guesses, fitted.gate)


def _reliability(guesses: list[tuple[float, bool]]) -> list[dict[str, float | None]]:
    """For each band of confidence, how sure its guesses were and how often they were right."""
    bands = [[g for g in guesses if int(g[0] * _BANDS) == band] for band in range(_BANDS)]
    return [
        {
            "guesses": len(band),
            "confidence": _mean(chance for chance, _ in band),
            "right": _mean(right for _, right in band),
        }
        for band in bands
        if band
    ]


def _time(db: sqlite3.Connection, trial: Trial) -> int:
    query = "SELECT coalesce(max(time), 0) FROM commits WHERE id = ?"
    return int(db.execute(query, (trial.commit_id,)).fetchone()[0])


def _mean(values: Iterable[float]) -> float | None:
    found = list(values)
    return round(sum(found) / len(found), 4) if found else None
