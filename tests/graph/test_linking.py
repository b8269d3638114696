import codecs
import json

import pytest

from knowledge_graph.entries.draft import Draft
from knowledge_graph.graph import stated
from knowledge_graph.runtime.knowledge import links as runtime_links
from tests.graph.support import chain, ids, links, modules, note
from tests.hooks.support import API_RULE, fire, read, teach
from tests.server.support import call

STATED = ("export", "--type", "depends_on")


def test_a_link_is_stated_once_shared_by_git_and_kept_when_ended(project, tmp_path):
    modules(project, "api", "auth")
    made = project.json("link", "api", "auth", "--type", "Depends-On", "--strength", "0.5")
    assert (made["strength"], made["origin"], made["by"]) == (0.5, "stated", "dev")
    project.commit("Link")
    assert project.json("link", "api/", "auth", "--type", "depends_on", "--strength", ".5")[
        "unchanged"
    ]
    assert project.git("status", "--porcelain") == ""
    clone = project.clone(tmp_path / "clone")
    assert links(clone, *STATED) == ["api depends_on auth"]
    assert "other way round" in clone.run("unlink", "auth", "api", status=1).output
    clone.run("unlink", "api", "auth")
    assert links(clone, *STATED) == []
    (kept,) = clone.json("graph", "stated")["links"]
    assert kept["id"] == made["id"] and kept["valid_until"]
    chain(clone, "api", "auth")
    assert links(clone, *STATED) == ["api depends_on auth"]


def test_stating_a_link_again_replaces_it(project):
    modules(project, "api", "auth")
    project.run("link", "api", "auth")
    project.run("link", "auth", "api", "--strength", "0.2")
    (link,) = project.json("graph", "export", "--type", "related_to")["links"]
    assert link["strength"] == 0.2


def test_branches_that_state_and_end_the_same_links_merge(project):
    modules(project, "a", "b", "c")
    project.run("link", "a", "b", "--type", "depends_on", "--valid-from", "2020-01-01")
    base = project.commit("Link")
    for day in ("2022-06-15", "2021-06-15"):
        project.git("checkout", "-q", "-b", day, base)
        project.run("unlink", "a", "b", "--at", day)
        project.run("link", "b", "c", "--type", "depends_on", "--reason", day)
        project.commit(day)
    project.git("merge", "-q", "--no-edit", "2022-06-15")
    assert links(project, *STATED) == ["b depends_on c"]
    assert project.json("graph", "stated", "a")["links"][0]["valid_until"].startswith("2021-06")
    project.run("unlink", "b", "c")
    assert links(project, *STATED) == []


def test_a_link_follows_a_renamed_file_and_can_be_ended_when_that_is_gone(project):
    modules(project, "a", "b")
    chain(project, "a/main.txt", "b")
    project.git("mv", "a/main.txt", "a/new.txt")
    project.commit("Rename")
    assert links(project, *STATED) == ["a/new.txt depends_on b"]
    project.commit("Delete", {"a/new.txt": None})
    assert "is gone" in project.run("graph", "hubs").stderr
    project.run("unlink", "a/new.txt", "b")
    assert project.json("graph", "hubs")["notices"] == []


def test_a_link_follows_a_renamed_folder_but_not_a_file_that_once_left_a_deleted_one(project):
    modules(project, "a", "b", "b/deep", "c", "c/part", "d")
    chain(project, "a", "b/deep", "c")
    project.git("mv", "c/part", "d/part")
    project.commit("Move a part")
    for old, new in (("b", "interim"), ("interim", "new b")):
        project.git("mv", old, new)
        project.commit("Rename")
    assert links(project, *STATED) == ["a depends_on new b/deep", "new b/deep depends_on c"]
    project.commit("Delete", {"c/main.txt": None})
    assert links(project, *STATED) == ["a depends_on new b/deep"]
    project.run("unlink", "a", "new b/deep")
    assert links(project, *STATED) == []


def test_a_link_holds_when_a_note_written_by_hand_is_renamed(project):
    modules(project, "api")
    project.write(".knowledge/notes/queue.md", "# Queue\r\nWe use one.\r\n")
    made = project.json("link", "api", "Queue", "--type", "depends_on")
    assert made["files"] == [".knowledge/notes/queue.md"]
    assert project.read(made["files"][0]).endswith("---\r\n# Queue\r\nWe use one.\r\n")
    (project.root / made["files"][0]).rename(project.root / ".knowledge/notes/jobs.md")
    assert links(project, *STATED) == [f"api depends_on {made['target']}"]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["api", "auht"], "Nearest: auth"),
        (["api", "api/"], "itself"),
        (["api", "main.txt"], "could be any of"),
        (["api", "../elsewhere"], "Nothing in the graph"),
        (["api", ""], "Nothing in the graph"),
        (["api", "auth", "--type", "imports"], "Choose from related_to"),
        (["api", "auth", "--type", "supersedes"], "Only a rule or a note"),
        (["api", "auth", "--strength", "nan"], "from 0 to 1"),
        (["api", "auth", "--valid-from", "soon"], "not a date"),
        (["api", "auth", "--valid-until", "2001-01-01"], "end before it starts"),
        (["api", "auth", "--reason", "x" * 501], "500 characters"),
    ],
)
def test_a_bad_link_is_refused_and_nothing_is_saved(project, arguments, said):
    modules(project, "api", "auth")
    assert said in project.run("link", *arguments, status=1).output
    assert not project.exists(".knowledge")


def test_a_superseded_rule_is_not_injected_until_the_link_ends(project):
    teach(project)
    old = project.json("query", API_RULE)["hits"][0]["id"]
    new = project.json("remember", "Never leak credentials", "--in", "api")["id"]

    def told(session):
        asked = "why not return a raw token from the handler"
        hinted = fire(project, "UserPromptSubmit", prompt=asked, session_id=f"{session}-hint")
        touched = read(project, "auth/login.py", session_id=session)
        return [bool(hinted), API_RULE in touched, API_RULE in project.run("read", "api").output]

    assert told("before") == [True] * 3
    assert (
        "still read it at api/CLAUDE.md:2"
        in project.run("link", new, old, "--type", "supersedes").output
    )
    assert told("during") == [False] * 3
    assert f"Superseded by {new}" in call(project, "kg_query", question=API_RULE)
    assert (
        "neither would be left"
        in project.run("link", old, new, "--type", "supersedes", status=1).output
    )
    project.run("unlink", new, old)
    assert told("after") == [True] * 3


def test_a_superseded_note_leaves_the_brief_and_hints(project):
    old = note(
        project, "Why SQLite", "Embedded storage needs no server.", "--category", "decisions"
    )
    new = note(project, "Why Postgres", "Writers queue up.", "--category", "decisions")
    asked = {"prompt": "does embedded storage need a server"}
    assert "Why SQLite" in fire(project, "UserPromptSubmit", **asked, session_id="before")
    project.run("link", "why postgres", "Why SQLite", "--type", "supersedes")
    assert fire(project, "UserPromptSubmit", **asked) == ""
    said = fire(project, "SessionStart", source="startup")
    assert "Why Postgres" in said and "Why SQLite" not in said
    project.run("withdraw", old, "--reason", "Replaced")
    assert ids(project, "neighbors", new) == [old]


def test_a_hint_names_the_successor_of_a_note_with_the_same_words(project):
    old, new = (note(project, t, "Rotate signing keys monthly.") for t in ("First", "Second"))
    chain(project, new, old, link_type="supersedes")
    assert '"Second"' in fire(project, "UserPromptSubmit", prompt="rotate the signing keys")


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("utf-16-be"),
    ],
)
def test_hooks_and_commands_read_a_link_however_it_was_saved(project, saved):
    old, new = note(project, "Old"), note(project, "New")
    record = json.dumps({"id": "x", "source": new, "target": old}, indent=1)
    project.write(".knowledge/links/supersedes/x.JSON", saved(record))
    assert runtime_links.superseded(project.project) == {old: new}
    assert links(project, "stated") == [f"{new} supersedes {old}"]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "[" * 9000,
        '{"id": "x", "source": "a"}',
        '{"id": "x", "source": "a", "target": "b", "valid_from": 3}',
    ],
    ids=["empty", "deep", "no target", "bad date"],
)
def test_a_broken_file_is_named_and_the_rest_still_count(project, text):
    modules(project, "a", "b")
    chain(project, "a", "b")
    project.write(".knowledge/links/supersedes/x.json", text)
    assert links(project, "stated") == ["a depends_on b"]
    assert "supersedes/x.json" in project.json("graph", "stated")["notices"][0]
    assert runtime_links.superseded(project.project) == {}


def test_links_pass_through_plain_data_unchanged(project, tmp_path):
    modules(project, "a", "模块")
    other = project.clone(tmp_path / "other")
    project.run("link", "a", "模块", "--reason", 'a "quote"', "--valid-from", "2020-01-01")
    project.run("unlink", "a", "模块")
    found, _ = stated.read(project.project)
    draft = Draft(other.project)
    stated.stage(draft, [stated.parse(json.loads(json.dumps(e._asdict())), "x") for e in found])
    draft.save()
    assert stated.read(other.project) == (found, []) and len(found) == 1
