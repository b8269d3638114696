"""YAML as people type it is read as they meant it, or else they are told."""

from datetime import UTC, datetime

import pytest

from knowledge_graph.core import config, dates
from knowledge_graph.core.errors import UserError

NOTE = ".knowledge/notes/notes/a.md"


def test_settings_keep_the_text_that_was_typed(project):
    lines = "completion_phrases: [ok, yes]\nupdate_threshold: 010\nprompt_hints: ~\n"
    project.write(".knowledge/config.yaml", f"{lines}exclude:\n  - 2024.10\n  -\n  - '!a'\n")
    read = config.load(project.project)
    assert read["completion_phrases"] == ["ok", "yes"]
    assert (read["update_threshold"], read["prompt_hints"]) == (10, True)
    assert read["exclude"] == ["2024.10", "!a"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("exclude: [a]\nExclude: [b]", ":2: Exclude is here twice"),
        ("exclude:\n  - !keep", ":2: !keep is read only in quotes"),
        ("exclude:\n  - *.gen.ts", ":2: .* Put the value in quotes"),
        ("failure_phrases: error: again", ":1: .* Put the value in quotes"),
    ],
)
def test_a_setting_that_would_be_lost_is_refused(project, text, message):
    project.write(".knowledge/config.yaml", text)
    with pytest.raises(UserError, match=message):
        config.load(project.project)


@pytest.mark.parametrize("day", ["25.03.2024", "3/25/2024", "2024年3月25日", "25 Mar 2024"])
def test_a_day_with_one_reading_is_read(day):
    assert dates.latest_in(day) == datetime(2024, 3, 25, tzinfo=UTC).timestamp()


def test_lint_names_the_fields_of_a_note_that_are_not_read(project):
    lost = "title: Don't fix #12\ntags: #ops\ndate: 01/03/2026\nby: a\nby: b\n"
    kept = "aliases: 'Bug #12' # why\nupdated: 2026-03-01\napplies-when: C# code # why\n"
    project.write(NOTE, f"\n---\n{lost}{kept}---\nText\n")
    project.write(".knowledge/notes/notes/b.md", "No front matter: #ops\n")
    found = project.json("lint", status=1)["findings"]
    assert [(each["path"], each["line"], each["message"].split(":")[0]) for each in found] == [
        (NOTE, 3, "YAML takes #12 for a comment"),
        (NOTE, 4, "YAML takes #ops for a comment"),
        (NOTE, 5, "01/03/2026 is ambiguous or no date, so it is not read"),
        (NOTE, 7, "by is here twice"),
    ]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("```markdown\n---\ntitle: A\n---\nText\n```\n", 2, "delete the ``` lines"),
        ("\n~~~\n---\nTags: ops\n---\n~~~\nText\n", 3, "delete the ~~~ lines"),
        ("---\ntitle: A\n---\n\n---\nby: a\ntags: ops\n---\nText\n", 5, "merge the two"),
        ("---\n---\n---\ntitle: A\n---\nText\n", 3, "merge the two"),
        ("```\n---\n\nby:\n  - a\napplies_when: x\n---\n```\n", 2, "delete the ``` lines"),
    ],
)
def test_lint_names_front_matter_that_is_read_as_text(project, text, line, cause):
    project.write(NOTE, text)
    (found,) = project.json("lint", status=1)["findings"]
    assert (found["path"], found["line"]) == (NOTE, line) and cause in found["message"]


@pytest.mark.parametrize(
    "text",
    [
        "Start a note so:\n```\n---\ntitle: A\n---\n```\n",
        "```yaml\n---\nkind: Service\n---\nkind: Pod\n```\n",
        "---\ntitle: A\n---\n```\n---\ntitle: An example\n---\n```\n",
        "---\ntitle: A\n---\n---\nWarning: between two rules\n\n---\n",
        "```yaml\n---\nname: deploy\ntags: ops\n```\n",
        "---\ntitle: A\n---\n---\nTitle: The book I read\n",
    ],
)
def test_lint_passes_over_examples_and_horizontal_rules(project, text):
    project.write(NOTE, text)
    assert project.json("lint")["findings"] == []
