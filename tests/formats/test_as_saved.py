"""Our own formats, after a person or an editor has saved them another way."""

import json
import unicodedata

import pytest

from knowledge_graph.core import config
from knowledge_graph.entries.model import new_id
from knowledge_graph.graph import stated
from knowledge_graph.notes import parser
from knowledge_graph.runtime.knowledge import links

EDITED = ("config.yaml", "accepted.txt", "notes/*/*.md", "withdrawn/*", "links/*/*")


def answers(project):
    project.write("auth/extra.py", "same = a == b\n")
    notes = project.json("note", "list")["notes"]
    return (
        config.load(project.project),
        sorted((each["id"], each["title"], each["tags"]) for each in notes),
        stated.read(project.project),
        project.json("check")["findings"],
        project.run("admit", "auth-18136a", status=1).stderr,
        project.json("why", "auth-bc6b5b")["entries"][0]["text"],
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le"])
def test_windows_encodings_and_line_ends_change_no_answer(old, encoding):
    clean = answers(old)
    shared = (path for pattern in EDITED for path in old.places["knowledge"].glob(pattern))
    for path in (*shared, old.places["node.md"], old.places["user-config.yaml"]):
        text = path.read_text(encoding="utf-8").replace("\n", "\r\n") + "\r\n"
        path.write_bytes(text.encode(encoding))
    assert answers(old) == clean


def test_accents_print_under_an_ascii_locale(project):
    project.commit("Start", {"CLAUDE.md": "- Never brew café here\n", "né.py": ""})
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert "café" in project.spawn("query", "brew", env=ascii_only).stdout
    assert "né.py" in project.spawn("graph", "path", ".", "né.py", env=ascii_only).stdout


def test_a_rule_keeps_its_id_however_its_accents_are_stored():
    assert new_id(".", unicodedata.normalize("NFD", "No café")) == new_id(".", "No café")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("```yaml\nprompt_hints: false\n```\n", "Delete the ``` lines"),
        ("prompt_hints:\xa0false\n", "no-break spaces"),
        ("exclude:\n\t- dist/\n", "not tabs"),
    ],
)
def test_pasted_settings_are_refused_with_the_cause(project, text, cause):
    project.write(".knowledge/config.yaml", text)
    assert cause in project.run("refresh", status=1).stderr


@pytest.mark.parametrize(
    "day", ["2025-03-01", "2025/3/1", "2025-03-01T09:30:00Z", "1 March 2025", "Mar 1, 2025"]
)
def test_a_notes_date(day):
    for text in (f"---\ndate: {day}\n---\nText\n", f"# Title\nDate: {day}\n"):
        assert parser.parse(text, "a.md", "a.md").time == 1_740_787_200


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("2025-03-01 09:30:00", "2025-03-01T09:30:00Z"),
        ("2025-03-01T15:00:00+05:30", "2025-03-01T09:30:00Z"),
        ("2025-03-01", "2025-03-01"),
        ("01/03/2025", None),
    ],
)
def test_hooks_and_commands_read_a_links_date_alike(project, written, meant):
    link = {"id": "a", "source": "new", "target": "old", "valid_from": written}
    project.write(".knowledge/links/supersedes/a.json", json.dumps(link))
    found, problems = stated.read(project.project)
    assert [each.valid_from for each in found] == [meant] * bool(meant)
    assert bool(problems) != bool(meant)
    assert links.superseded(project.project) == ({"old": "new"} if meant else {})
