"""Inputs that once crashed a parser, or that took it quadratic time or worse."""

import pytest

from knowledge_graph.documents import frontmatter
from knowledge_graph.entries import checks, parser
from knowledge_graph.mining import revert_messages
from knowledge_graph.runtime.commands import diagnostics
from knowledge_graph.runtime.transcripts import cursor
from tests.hooks.support import fire

# At this length, quadratic time is many minutes.
LONG = 300_000
BEGIN = "<!-- knowledge-graph:codex begin -->\n"


@pytest.mark.parametrize("opening", ["you " + "：" * LONG, BEGIN * 30_000], ids=["signs", "marks"])
def test_a_node_with_a_long_run_is_read_to_its_end(opening):
    last = parser.parse(f"{opening}\n\n- Never log tokens\n", "CLAUDE.md", ".")[-1].rule
    assert (last.text, last.section) == ("Never log tokens", "prohibition")


def test_a_rule_of_backticks_reaches_the_check_of_its_length():
    assert len(checks.one_line("`" * LONG)) == LONG


def test_a_long_line_is_linted(project):
    project.write("CLAUDE.md", "[" * LONG + "\n\nTODO: write this\n")
    assert "TODO" in project.run("lint", status=1).stdout


def test_front_matter_with_a_long_run_is_changed():
    line = "a" + " " * LONG + "b\n"
    assert frontmatter.changed(f"by: me\n{line}", {"by": "you"}, "a.md") == f"by: you\n{line}"


def test_a_note_with_a_long_path_is_indexed(project):
    project.write(".knowledge/notes/a.md", f"---\npaths: {'a' * LONG}\n---\nWalruses\n")
    assert project.json("query", "walruses")["hits"]


def test_an_error_with_a_long_word_loses_only_its_folders():
    word = "z" * LONG
    assert diagnostics.steady(f"{word} in src/app.py") == f"{word} in app.py"


def test_long_runs_in_a_commit_or_a_timestamp():
    assert revert_messages.title("a" + " " * LONG + "b (#1)").endswith(" b")
    assert cursor._SPELLED_OUT.search("a" * LONG + " Dec 1, 2025, 9:30 AM")[1] == "Dec"


@pytest.mark.parametrize("value", ["!!bool maybe", "!!int ''", "!!float ''", "!!timestamp soon"])
def test_a_yaml_tag_that_does_not_fit_is_named(project, value):
    project.write(".knowledge/notes/a.md", f"---\n{{title: A, size: {value}}}\n---\nText\n")
    assert "a.md: invalid YAML" in project.run("note", "edit", "A", "--tag", "b", status=1).stderr


def test_a_posix_class_in_a_pattern_is_refused_with_advice(project):
    args = ("remember", "Never hard-code ports", "--regex", "--pattern", "port=[[:digit:]]")
    assert r"write \d for [[:digit:]]" in project.run(*args, status=1).stderr


@pytest.mark.parametrize("cwd", ["a\0b", "\ud800", "a/" * 5000], ids=["nul", "surrogate", "deep"])
def test_a_folder_that_cannot_exist_is_outside_the_project(project, cwd):
    assert project.project.locate("a.py", cwd) is None
    if cwd.isascii():
        call = {"tool_name": "Read", "tool_input": {"file_path": "a.py"}}
        assert fire(project, "PreToolUse", cwd=cwd, **call) == ""
