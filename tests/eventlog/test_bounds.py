"""Nothing else in the data folder grows for ever either."""

import os
import time

from knowledge_graph.entries import candidates, past
from knowledge_graph.entries.candidates import Candidate, Sighting
from knowledge_graph.entries.model import Entry
from knowledge_graph.runtime import agentstate
from knowledge_graph.runtime.guard import solutions
from knowledge_graph.runtime.knowledge import rules
from knowledge_graph.search import unanswered
from knowledge_graph.tasks import expired_data

DATA = ".knowledge-graph"


def age(project, path, seconds):
    project.write(path, "")
    os.utime(project.root / path, (time.time() - seconds,) * 2)


def test_a_removed_worktree_takes_its_index_and_locks_with_it(project):
    project.commit("Start", {"a.py": ""})
    for name in ("gone", "staying"):
        project.worktree(f"../{name}").run("refresh")
    project.git("worktree", "remove", "--force", "../gone")
    project.run("refresh")
    assert project.exists(f"{DATA}/worktrees/staying/index.sqlite")
    assert not list((project.root / DATA).rglob("*gone*"))


def test_a_refresh_removes_old_drafts_and_old_sessions_only(folder):
    old = {"index.sqlite.1a.tmp": 7200, ".folded.jsonl.1a.kg-tmp": 7200, "agents/a.seen": 2e6}
    fresh = {"index.sqlite.2b.tmp": 60, "agents/b.seen": 1e6, "notes.txt": 2e6}
    for name, seconds in (old | fresh).items():
        age(folder, f"{DATA}/{name}", seconds)
    folder.run("refresh")
    assert [name for name in old | fresh if folder.exists(f"{DATA}/{name}")] == list(fresh)


def test_a_session_that_never_ends_keeps_only_its_latest_tally(folder):
    tally = agentstate.Tally(folder.project, "s")
    tally.add(*["w:edit"] * 50_000, "mark", "w:new")
    expired_data.tidy(folder.project)
    assert len(folder.read(f"{DATA}/agents/s.tally")) <= 64_000
    assert tally.since("mark") == ["w:new"]


def test_the_weakest_mined_candidates_go_and_stated_ones_stay(folder, monkeypatch):
    monkeypatch.setattr(expired_data, "KEPT_CANDIDATES", 2)
    days = {"new": 1, "newer": 0, "old": 300, "stated": 900}
    for name, ago in days.items():
        entry = Entry(name, name, ".", origin="stated" if name == "stated" else "failure")
        seen = Sighting(int(time.time()) - ago * 86_400)
        candidates.save(folder.project, Candidate(entry, (seen,)))
    expired_data.tidy(folder.project)
    assert sorted(rules.waiting(folder.project)) == ["new", "newer", "stated"]


def test_decisions_and_unanswered_questions_keep_the_latest(folder, monkeypatch):
    monkeypatch.setattr(past, "KEPT_BYTES", 1000)
    monkeypatch.setattr(unanswered, "_KEPT_BYTES", 1000)
    for number in range(100):
        past.log(folder.project, "admitted", [Entry(f"rule-{number}", "Text", ".")], "dev")
        unanswered.log(folder.project, f"where is widget{number} built")
    for name in (past.LOG_FILE, unanswered.LOG_FILE):
        assert 900 < len(folder.read(f"{DATA}/{name}")) <= 2000
    assert past.local(folder.project)[-1].id == "rule-99"
    assert "widget99" in folder.read(f"{DATA}/{unanswered.LOG_FILE}")


def test_an_error_that_keeps_coming_back_keeps_its_latest_sightings(folder):
    error = {"key": "k", "error": "No", "details": {}, "edits": {"a.py": "edited"}}
    solutions.save(folder.project, error | {"seen": [[number, "s"] for number in range(999)]})
    assert solutions.find(folder.project, error)["seen"] == [[n, "s"] for n in range(799, 999)]
