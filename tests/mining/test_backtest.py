"""`kg backtest`, calibration, and the benchmark that rests on them."""

import gzip
import json
import random
from math import exp

import pytest

from benchmarks import histories, prediction
from knowledge_graph.mining import calibration
from knowledge_graph.runtime.prediction import predict
from tests.sandbox import Sandbox

PAIRS = [(f"left{n}/a{n}.txt", f"right{n}/b{n}.txt") for n in range(8)]
FILES = [path for pair in PAIRS for path in pair]


def commits(sets):
    return [
        {"t": 1_700_000_000 + number, "a": "dev", "files": [["M", path] for path in paths]}
        for number, paths in enumerate(sets)
    ]


def repository(folder, sets, files=FILES):
    histories.build(folder, files, commits(sets))
    return Sandbox(folder, git=False)


def test_a_steady_history_is_predicted_better_than_by_the_most_edited_files(tmp_path):
    project = repository(tmp_path / "steady", PAIRS * 15)
    report = project.json("backtest")
    files = report["files"]
    assert report["commits"] == sum(period["queries"] for period in files["periods"]) == 101
    assert files["hit_at_3"] == files["precision"] == files["unknown_author"]["hit_at_3"] == 1
    assert files["most_edited_hit_at_3"] < 0.4 < files["coverage"]
    assert "most-edited files" in project.run("backtest").stdout
    assert project.json("backtest", "--commits", 10**30) == report
    assert project.json("backtest", "--commits", 7)["commits"] == 7


def test_no_commit_is_predicted_from_itself_or_a_later_one(tmp_path):
    """Each pair changes twice in a row, so only the second time can be foreseen."""
    sets = [("pad",)] * 19 + [(f"x{n}", f"y{n}") for n in range(10) for _ in range(2)]
    project = repository(tmp_path / "twice", sets, sorted({p for each in sets for p in each}))
    assert project.json("backtest")["files"]["hit_at_3"] == 0.5


def test_a_user_with_no_commits_is_still_told(tmp_path):
    project = repository(tmp_path / "steady", PAIRS * 15)
    project.git("config", "user.email", "newcomer@example.invalid")
    best = project.json("predict", PAIRS[0][0])["files"][0]
    assert (best["path"], best["confident"]) == (PAIRS[0][1], True)


def test_habits_that_keep_breaking_lower_the_confidence(tmp_path):
    def confidence(name, earlier):
        sets = [*earlier, *[("p/one", "q/two")] * 3]
        project = repository(tmp_path / name, sets, sorted({p for each in sets for p in each}))
        return project.json("predict", "p/one")["files"][0]

    pairs = [(f"l{n}/x{n}", f"r{n}/y{n}") for n in range(40)]
    kept = confidence("kept", [pair for pair in pairs for _ in range(6)])
    broken = confidence("broken", [s for a, b in pairs for s in [(a, b)] * 2 + [(a,), (b,)] * 2])
    assert kept["confidence"] > broken["confidence"]
    assert kept["confident"]
    assert not broken["confident"]


@pytest.mark.parametrize("bias", [-1.5, 0, 1.5])
def test_a_confidence_of_a_half_is_right_half_the_time(bias):
    chance = random.Random(0)
    scores = [chance.uniform(-4, 4) for _ in range(4000)]
    guesses = [(score, chance.random() < 1 / (1 + exp(-score - bias))) for score in scores]
    assert calibration.fit(guesses, 1000).confidence(-bias) == pytest.approx(0.5, abs=0.07)


def test_the_gate_is_stricter_when_young_and_shut_when_prediction_is_poor():
    assert calibration.fit([], 50).gate > calibration.fit([], 500).gate == predict.GATE
    misleading = [(-4.0, False), (0.0, True), (0.0, False), (0.0, False)] * 900 + [
        (6.0, False)
    ] * 25
    assert calibration.fit(misleading, 500).gate == calibration.QUIET


def test_the_benchmark_scores_what_the_command_answers(tmp_path, monkeypatch):
    chance = random.Random(0)
    sets = [{*chance.choice(PAIRS), chance.choice(FILES)} for _ in range(207)]
    source = tmp_path / "toy.jsonl.gz"
    lines = [{"repo": "toy", "initial": FILES}, *commits(map(sorted, sets))]
    source.write_bytes(gzip.compress("\n".join(map(json.dumps, lines)).encode()))
    history = histories.load(source, tmp_path)
    monkeypatch.setattr(calibration, "WINDOW", 20)
    measured = prediction.measure(history)["files", "author"]["hit_at_3"]
    project, hits = Sandbox(history.folder, git=False), []
    for commit, (paths, truth) in histories.questions(history).items():
        project.git("checkout", "-q", f"{commit}~")
        best = project.json("predict", *paths)["files"][:3]
        hits.append(any(each["path"] in truth["files"] for each in best))
    assert 0 < measured == round(sum(hits) / 7, 4) < 1
