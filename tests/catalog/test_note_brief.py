import pytest

from knowledge_graph.runtime.session import brief
from knowledge_graph.runtime.text import sections, tokens
from knowledge_graph.runtime.text.sections import Section
from knowledge_graph.runtime.upkeep import background
from tests.hooks.support import edit, fire


def add(project, title, body, *options):
    return project.json("note", "add", title, *options, stdin=body)


def start(project):
    return fire(project, "SessionStart", source="startup")


@pytest.fixture
def busy(project):
    add(project, "Style", "Short answers, no emoji.", "--personal", "--tag", "preference")
    add(project, "Dentist", "Tuesday at nine.", "--personal")
    add(project, "Why Postgres", "SQLite locked under load.", "--category", "decisions")
    add(project, "Why CVS", "---\ndate: 2001-01-01\n---\nIt was there.", "--category", "decisions")
    add(project, "Clock", "CI runs in UTC.", "--tag", "gotcha")
    add(project, "Pool", "Close each cursor.", "--tag", "gotcha", "--path", "db/*.py")
    add(project, "Fonts", "They load late.", "--tag", "gotcha", "--path", "web")
    project.commit("Start", {"db/pool.py": ""})
    edit(project, "db/pool.py")
    return project


def test_a_session_starts_with_identity_work_decisions_and_gotchas_in_that_order(busy):
    said = start(busy)
    wanted = ["no emoji", "- db/pool.py", "SQLite locked", "Close each cursor", "CI runs in UTC"]
    assert sorted(wanted, key=said.index) == wanted
    assert "(.knowledge/notes/decisions/why-postgres.md)" in said
    assert not any(text in said for text in ("Dentist", "Why CVS", "Fonts"))


def test_sections_can_be_chosen(busy):
    text = busy.json("brief", "--sections", "decisions")["text"]
    assert text.startswith("Recent decisions:") and text.count("\n") == 1


def test_every_budget_holds_and_identity_is_the_last_to_go(busy):
    texts = [brief.build(busy.project, budget=budget) for budget in range(0, 200, 5)]
    assert all(tokens.estimate(text) <= number * 5 for number, text in enumerate(texts))
    assert all("no emoji" in text for text in texts[8:])


def test_unused_budget_is_passed_on():
    short, long = Section("A", ["one"], share=9), Section("B", ["a longer line"] * 50)
    counts = sections.pack([short, long], 100)
    assert counts[0] == 1 and 90 < short.cost(1) + long.cost(counts[1]) <= 100


def test_what_is_personal_enters_no_file_of_the_project(busy):
    assert "no emoji" in start(busy)
    fire(busy, "PreCompact", trigger="auto")
    busy.run("refresh")
    assert "db/pool.py" in brief.snapshot(busy.project)
    assert not any(b"no emoji" in p.read_bytes() for p in busy.root.rglob("*") if p.is_file())


def test_a_note_changed_by_hand_makes_a_refresh_due_and_a_deleted_one_is_not_told(project):
    note = add(project, "About me", "I am new to Rust.", "--personal")
    project.run("refresh")
    assert not background.is_behind(project.project)
    project.write(note["path"], project.read(note["path"]).replace("Rust", "Go"))
    assert background.is_behind(project.project)
    assert "new to Go" in project.json("brief")["text"]
    (project.root / note["path"]).unlink()
    assert start(project) == ""


def test_a_prompt_is_pointed_at_a_personal_note(project):
    project.run("refresh")
    note = add(project, "Rotating staging certificates", "Run the renew script.", "--personal")
    said = fire(project, "UserPromptSubmit", prompt="help with rotating staging certificates")
    assert note["path"] in said
