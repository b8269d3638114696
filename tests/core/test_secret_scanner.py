"""No secret reaches a tracked file, an export or a pack, whether or not hooks know its form."""

import random

import pytest

from knowledge_graph.core import secret_scanner
from knowledge_graph.runtime.text import masking
from tests.hooks.support import bash

# Only the scanner knows that this is a key: to our own patterns it is a word and a hash.
KEY = random.Random(0).randbytes(20).hex()
TEXT = f"Send with datadog = {KEY}"


def test_the_scanner_finds_what_masking_does_not():
    assert masking.mask(TEXT) == TEXT
    assert "datadog" in secret_scanner.find_secret(TEXT)
    assert secret_scanner.mask(f"é {TEXT}") == "é Send with datadog = [masked]"


def test_it_is_in_no_rule_or_note(project):
    refusals = [
        project.run("remember", TEXT, status=1),
        project.run("remember", TEXT, "--candidate", status=1),
        project.run("note", "add", "Mail", stdin=TEXT, status=1),
    ]
    assert all("secret" in each.output and KEY not in each.output for each in refusals)
    assert project.git("status", "--short") == ""


def test_one_typed_into_a_note_is_neither_exported_nor_passed_by_lint(project, tmp_path):
    project.write(".knowledge/notes/notes/mail.md", f"# Mail\n{TEXT}\n")
    assert "secret" in project.run("export", tmp_path / "all.json", status=1).output
    assert not (tmp_path / "all.json").exists()
    assert "secret" in project.run("lint", status=1).output


@pytest.mark.parametrize("setting", ["Uid=sa;Pwd={};", "datadog = {}"])
def test_a_secret_in_a_recurring_error_reaches_no_candidate(project, setting):
    project.commit("Start", {"db/load.py": ""})
    for session in "abcd":
        for error in (f"Error: login failed: {setting.format(KEY)}", "Error: table is locked"):
            bash(project, "python db/load.py", error, session_id=session)
    project.run("refresh")
    candidates = project.run("review", "--json").output
    assert "table is locked" in candidates
    assert KEY not in candidates


@pytest.mark.parametrize(
    "text",
    ["Cookie: session=<your-token>", "API_KEY=sk-<your-token>", "TOKEN='Bearer <your-token>'"],
)
def test_a_rule_may_hold_an_evident_placeholder(project, text):
    project.run("remember", f"Send `{text}` with each call")
    assert text in project.read("CLAUDE.md")
