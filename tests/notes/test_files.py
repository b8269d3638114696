"""Notes that we did not write: by hand, in Obsidian, or as decision records."""

import pytest

from knowledge_graph.catalog.shelf import Shelf

FOLDER = ".knowledge/notes"
OBSIDIAN = """---
# reviewed in spring
Title: Release steps
cssclasses: [wide]
Tags:
  - release
aliases: [Shipping]
applies_when: cutting a version
evidence: [0123456]
nested:
  tags: [untouched]
---
Bump the version, café first. See [[Why Postgres]] #ops/deploy and `#code`, #ffcc00 or #12.
"""
ADR = """# 2. Use {0}

Date: 2021-03-04

## Status

{1}

## Context

Jobs were lost.

## Decision

We will queue jobs in {0}.
"""


def listed(project):
    return project.json("note", "list")["notes"]


def hits(project, question):
    return project.json("query", question)["hits"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_tagging_keeps_every_other_byte(project, encoding, newline):
    path = f"{FOLDER}/Workflows/Release steps.MD"
    project.write(path, OBSIDIAN.replace("\n", newline).encode(encoding))
    note = project.json("note", "read", "Release steps")
    assert (note["category"], note["tags"]) == ("workflows", ["release", "ops/deploy"])
    assert (note["applies_when"], note["evidence"]) == ("cutting a version", ["0123456"])
    assert hits(project, "shipping")[0]["line"] == 13
    project.run("note", "tag", note["id"], "--add", "new")
    wanted = OBSIDIAN.replace("  - release\n", "- release\n- new\n").replace("\n", newline)
    assert (project.root / path).read_bytes() == wanted.encode(encoding)


def test_a_file_needs_no_front_matter_and_the_next_query_sees_its_change(project):
    project.write(f"{FOLDER}/on call.md", "---\n\nPage Ana first.\n\n---\n")
    project.write(f"{FOLDER}/.trash/old.md", "Page nobody.")
    assert [note["title"] for note in listed(project)] == ["on call"]
    project.write(f"{FOLDER}/on call.md", "# Rota\nRing Bo instead.\n")
    assert [hit["title"] for hit in hits(project, "ring")] == ["Rota"]
    assert hits(project, "page") == []
    (project.root / FOLDER / "on call.md").unlink()
    assert hits(project, "ring") == []


def test_a_copy_gets_an_id_of_its_own_and_a_moved_file_keeps_its(project):
    note = project.json("note", "add", "Rota", stdin="Ring Bo.")
    project.write(f"{FOLDER}/notes/rota 1.md", project.read(note["path"]))
    (project.root / note["path"]).rename(project.root / FOLDER / "r.md")
    ids = {each["path"]: each["id"] for each in listed(project)}
    assert ids[f"{FOLDER}/r.md"] == note["id"] != ids[f"{FOLDER}/notes/rota 1.md"]


@pytest.mark.parametrize(
    "text",
    ["---\ntitle: a: b\n---\n", "---\ntitle: open\n", "x" * 1_000_001, b"\x89PNG\0\0\0"],
    ids=["yaml", "unclosed", "large", "binary"],
)
def test_a_broken_note_is_named_and_hides_nothing_else(project, text):
    project.write(f"{FOLDER}/bad.md", text)
    project.write(f"{FOLDER}/good.md", "Ring Bo.")
    answer = project.json("query", "ring")
    assert len(answer["hits"]) == 1
    for said in (answer["notices"], *(project.json(*c)["problems"] for c in COMMANDS)):
        assert len(said) == 1 and said[0].startswith(f"{FOLDER}/bad.md")


COMMANDS = (["status"], ["note", "list"])


def test_links_cannot_bring_in_or_write_to_what_is_outside(project, tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/diary.md").write_text("Private diary.")
    project.write(f"{FOLDER}/good.md", "Ring Bo.")
    (project.root / FOLDER / "link.md").symlink_to(tmp_path / "outside/diary.md")
    (project.root / FOLDER / "notes").symlink_to(tmp_path / "outside")
    assert hits(project, "diary") == []
    assert "outside the project" in project.run("note", "add", "New", status=1).output


def test_a_secret_typed_by_hand_is_not_served(project):
    project.write(f"{FOLDER}/db.md", "Connect with postgres://app:hunter22x@db/app")
    assert "hunter22x" not in hits(project, "connect")[0]["excerpt"]


def test_old_notes_fade_unless_evergreen(project):
    dates = {
        "old": "date: 2019-01-01",
        "lasting": "date: 2019-01-01\nevergreen: yes",
        "new": "a: b",
    }
    for name, front in dates.items():
        project.write(f"{FOLDER}/{name}.md", f"---\ntitle: Rota\n{front}\n---\nRing Bo.\n")
    scores = {hit["path"]: hit["score"] for hit in hits(project, "ring")}
    old, lasting, new = (scores[f"{FOLDER}/{name}.md"] for name in dates)
    assert old < 0.75 * new and lasting == new


def test_decision_records_are_indexed_in_place_and_never_changed(project):
    assert listed(project) == []
    files = {
        "docs/adr/0001-redis.md": ADR.format("Redis", "Superseded by 2"),
        "services/jobs/doc/decisions/0002-kafka.md": ADR.format("Kafka", "Accepted"),
        "docs/adr/README.md": "How to queue a record.",
        "docs/adr/adr-template.md": ADR.format("X", "Proposed"),
        "docs/guide.md": "How to queue jobs.",
    }
    project.commit("Record decisions", files)

    def records():
        found = hits(project, "queue jobs")
        return [hit for hit in found if hit["kind"] == "note" or "/000" in (hit["path"] or "")]

    current, replaced = records()
    assert (current["excerpt"], current["line"]) == ("We will queue jobs in Kafka.", 15)
    assert replaced["excerpt"].startswith("Superseded: ")
    assert "your own record" in project.run("note", "delete", current["id"], status=1).output
    project.run("note", "delete", "--category", "decisions", "--yes")
    project.run("withdraw", replaced["id"], "--reason", "Misleading")
    assert [hit["id"] for hit in records()] == [current["id"]]
    assert project.git("status", "--porcelain") == "?? .knowledge/"


def test_only_changed_files_are_read_again(project, monkeypatch):
    for name in "abc":
        project.write(f"{FOLDER}/{name}.md", name)
    listed(project)
    read, load = [], Shelf.load
    monkeypatch.setattr(Shelf, "load", lambda shelf, path: read.append(path) or load(shelf, path))
    project.write(f"{FOLDER}/b.md", "changed")
    listed(project)
    assert read == [f"{FOLDER}/b.md"]


def test_a_note_of_countless_tags_and_paragraphs_keeps_the_index_small(project):
    body = "".join(f"#tag{number}\n\n" for number in range(20_000))
    project.write(f"{FOLDER}/log.md", f"{body}Ring Bo.\n")
    (hit,) = hits(project, "ring")
    assert "Ring Bo." in hit["excerpt"] and 39_970 < hit["line"] <= 40_001
    assert (project.root / ".knowledge-graph/index.sqlite").stat().st_size < 20_000_000
