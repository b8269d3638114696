import json
import os
import random
from dataclasses import replace
from itertools import count

import pytest

from knowledge_graph.entries.candidates import Candidate, Sighting
from knowledge_graph.entries.model import Entry, new_id
from knowledge_graph.graph import stated
from knowledge_graph.graph.model import STATED_TYPES, Link
from knowledge_graph.lifecycle import ledger
from knowledge_graph.notes import writing
from knowledge_graph.runtime.knowledge.notes import personal_folder
from tests.sandbox import Sandbox

MODULES = (".", "api", "api/my dir", "模块", "docs")
WORDS = (
    *("retry", "never", "Größe", "数据库", "🙂", "`a|b`", '"q"', "it's", "\\d+", "a: b", "#tag"),
    *("-->", "[[link]]", "*star*", "{x}", "no", "0123", "<b>", "(a3f21b9)", "---"),
)


def with_modules(folder):
    project = Sandbox(folder)
    project.commit("Start", {f"{module}/code.py": "x = 1\n" for module in MODULES})
    return project


def move_house(monkeypatch, folder):
    monkeypatch.setenv("XDG_DATA_HOME", str(folder))
    monkeypatch.setenv("LOCALAPPDATA", str(folder))


def fill(project, chance):
    numbers = count()  # Two rules with the same words would be one.

    def words():
        return " ".join(["Use", *chance.choices(WORDS, k=chance.randint(1, 6)), "here"])

    def rule():
        scope = sorted(chance.sample(MODULES[1:], 2)) if chance.random() < 0.2 else []
        module, text = "." if scope else chance.choice(MODULES), f"{words()} {next(numbers)}"
        entry = Entry(
            new_id(module, text),
            text,
            module,
            status="candidate",
            section=chance.choice(["prohibition", "when-changing", "convention"]),
            origin=chance.choice(["stated", "history", "conversation", "failure"]),
            evidence=chance.choice([(), ("HEAD",)]),
            meta=chance.choice([{}, {"extra": words()}]),
        )
        seen = (Sighting(chance.randrange(2**30), "session"),)
        return Candidate(entry, seen, tuple(scope), context={"why": words()})

    personal = Sandbox(personal_folder(), git=False)
    for number in range(6):
        title = json.dumps(words(), ensure_ascii=False)
        fronts = ["", f"---\n# mine\ntitle: {title}\n---\n", "---\nid: twice\n---\n"]
        text = chance.choice(fronts) + "\n".join(words() for _ in range(number))
        saved = text.replace("\n", chance.choice(["\n", "\r\n"]))
        data = saved.encode(chance.choice(["utf-8", "utf-8-sig", "utf-16"]))
        name = f"{chance.choice(['', 'people/', 'a b/深/'])}Note {number}.md"
        (personal if number % 3 == 0 else Sandbox(project.root / ".knowledge/notes", False)).write(
            name, data
        )
    with ledger.opened(project.project) as book:
        admitted = [book.admit(rule()) for _ in range(6)]
        book.propose(rule())
        note = writing.new(words(), words(), {}, personal=chance.random() < 0.5)
        book.propose(writing.as_candidate(note, (Sighting(7),)))
        book.withdraw(rule().entry, words())
        book.withdraw(replace(rule().entry, status="admitted"), words())
        for number, until in enumerate(["", "2026-03-01"]):
            link = Link(admitted[number].id, chance.choice(STATED_TYPES), "api", chance.random())
            stated.stage(
                book.draft, [link._replace(id=f"l{number}", reason=words(), valid_until=until)]
            )
        book.save()


def seen_by_the_user(project):
    exported = json.loads(project.run("export", "-").stdout)
    notes = sorted(
        (e["id"], e["title"], e["personal"]) for e in project.json("note", "list")["notes"]
    )
    with ledger.opened(project.project) as book:
        rules = book.db.execute("SELECT id, text, path, meta FROM entries ORDER BY 1").fetchall()
    return exported, notes, list(map(tuple, rules)), project.json("review")["candidates"]


@pytest.mark.parametrize("target", ["export.json", "vault"])
@pytest.mark.parametrize("seed", range(int(os.environ.get("ROUND_TRIP_SEEDS", "4"))))
def test_export_then_import_is_the_identity(tmp_path, monkeypatch, seed, target):
    first, second = with_modules(tmp_path / "first"), with_modules(tmp_path / "second")
    fill(first, random.Random(f"{seed} {target}"))
    before = seen_by_the_user(first)
    counts = first.json("export", tmp_path / target)["counts"]
    assert counts == {"rules": 6, "notes": 6, "candidates": 2, "withdrawals": 2, "links": 2}
    assert first.json("import", tmp_path / target)["counts"]["same"] == 18

    move_house(monkeypatch, tmp_path / "other home")
    assert second.json("import", tmp_path / target, "--yes")["counts"]["add"] == 18
    assert seen_by_the_user(second) == before
    again = second.json("import", tmp_path / target, "--yes")
    assert (again["counts"]["same"], again["snapshot"]) == (18, None)


@pytest.fixture
def known(tmp_path):
    project = with_modules(tmp_path / "known")
    project.rule = project.json("remember", "Never log a request's body", "--in", "api")["id"]
    project.note = project.json("note", "add", "Queues", stdin="We use one.")["id"]
    project.run("note", "add", "My editor", "--personal", stdin="Helix")
    project.run("remember", "Perhaps batch the writes", "--candidate")
    return project


def test_a_vault_links_its_pages_and_brings_edits_back(known, tmp_path):
    known.run("link", known.rule, known.note, "--type", "builds_on")
    known.run("export", tmp_path / "vault")
    vault = Sandbox(tmp_path / "vault", git=False)
    page = vault.read(f"rules/{known.rule}.md")
    assert "[[modules/api]]" in page and "builds on [[notes/notes/queues]]" in page
    assert all(map(vault.exists, ["modules/api.md", "notes/notes/queues.md", ".obsidian"]))

    vault.write(f"rules/{known.rule}.md", page.replace("body", "body or headers"))
    vault.write("Idea.md", "Written in Obsidian.")
    assert "yours stay: 1 rule" in known.run("import", vault.root, "--yes").stdout
    assert "headers" not in known.read("api/CLAUDE.md")
    assert known.read(".knowledge/notes/Idea.md") == "Written in Obsidian."
    known.run("import", vault.root, "--yes", "--replace")
    assert known.read("api/CLAUDE.md").count("Never log a request's body or headers") == 1


def test_an_export_for_others_has_nothing_private(known):
    assert "1 personal note and 1 candidate" in known.run("export", "all.json").stdout
    known.run("export", "all.json", "--no-private")
    text = known.read("all.json")
    assert "Queues" in text and "Helix" not in text and "batch" not in text


@pytest.mark.parametrize("target", [["api"], ["api/code.py", "--format", "json"]])
def test_an_export_overwrites_nothing_of_the_users(known, target):
    assert "left alone" in known.run("export", *target, status=1).stderr
    assert known.read("api/code.py") == "x = 1\n"


def test_a_secret_is_not_exported(known):
    known.write(".knowledge/notes/keys.md", "AKIA" + "A1" * 8)
    assert "keys.md:1: It seems to hold a secret" in known.run("export", "a.json", status=1).stderr
    known.run("export", "a.json", "--skip-refused")
    assert "AKIA" not in known.read("a.json")


def test_a_rule_with_no_place_here_waits_for_review(known, project, tmp_path):
    known.run("export", tmp_path / "a.json", "--no-private")
    assert "there is no folder api" in project.run("import", tmp_path / "a.json", "--yes").stdout
    assert [each["id"] for each in project.json("review")["candidates"]] == [known.rule]
    assert project.json("import", tmp_path / "a.json", "--yes")["snapshot"] is None
    project.write("api/code.py", "")
    project.run("import", tmp_path / "a.json", "--yes")
    assert "request's body" in project.read("api/CLAUDE.md")
    assert project.json("review")["candidates"] == []


def test_what_was_decided_here_holds(known, tmp_path):
    known.run("export", tmp_path / "before.json")
    other = with_modules(tmp_path / "other")
    other.run("import", tmp_path / "before.json", "--yes")
    known.run("withdraw", known.rule, known.note, "--reason", "Outdated")
    assert known.json("import", tmp_path / "before.json", "--yes")["counts"]["withdrawn"] == 2

    known.run("export", tmp_path / "after.json")
    assert other.json("import", tmp_path / "after.json", "--yes")["counts"]["differs"] == 2
    other.run("import", tmp_path / "after.json", "--yes", "--replace")
    assert not other.exists("api/CLAUDE.md")
    assert [note["title"] for note in other.json("note", "list")["notes"]] == ["My editor"]


def test_an_enforced_rule_is_announced_and_needs_no_new_hook(known, tmp_path):
    known.run("remember", "Never call eval", "--pattern", "eval(", "--enforce", "--in", "api")
    known.run("export", tmp_path / "a.json")
    other = with_modules(tmp_path / "other")
    other.run("install")
    settings = other.read(".claude/settings.json")
    told = other.run("import", tmp_path / "a.json", "--yes").stdout
    assert "refuses edits that match 'eval('" in told
    assert other.read(".claude/settings.json") == settings


def test_an_exports_name_never_belies_its_format(known):
    assert "not .csv" in known.run("export", "all.csv", status=1).stderr
    assert not known.exists("all.csv")
    assert known.json("export", "shop.v2/")["format"] == "markdown"
    known.run("export", "all.bak", "--format", "json")
    assert known.read("all.bak") == known.run("export", "-").stdout
    known.run("export", "-", "--format", "markdown", status=2)
