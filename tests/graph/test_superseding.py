"""A superseded rule is kept from hosts that load its node by themselves."""

import shutil

import pytest

from tests.graph.support import chain, modules
from tests.hooks.real import run_claude
from tests.sandbox import Sandbox

OLD, NEW = 'Never write `a --> "b"` in 模块', "Never draw arrows by hand"
NODE = "api/CLAUDE.md"


@pytest.fixture
def pair(project):
    modules(project, "api")
    project.write(NODE, "# API\r\n## Prohibitions\r\n* Never guess.\r\n")
    old = project.json("remember", OLD, "--in", "api/main.txt", "--pattern=-->")["id"]
    return project.json("remember", NEW, "--in", "api")["id"], old


def supersede(project, pair, *options):
    return project.run("link", *pair, "--type", "supersedes", *options).output


def is_shown(project):
    return any(line.startswith(("* ", "- ")) and OLD in line for line in lines_of(project))


def lines_of(project):
    return project.read(NODE).splitlines()


def test_the_bullet_is_folded_away_and_comes_back_byte_for_byte(project, pair):
    before = project.read(NODE)
    said = supersede(project, pair)
    assert "now a comment at api/CLAUDE.md:7" in said and "pattern is not checked" in said
    assert not is_shown(project) and all(line.count("-->") < 2 for line in lines_of(project))
    assert "Never guess" in project.run("read", "api").output
    assert f"superseded by {pair[0]}" in project.run("why", pair[1]).output
    assert f"kg unlink {pair[0]}" in project.run("remember", OLD, "--in", "api").output
    project.run("unlink", *pair)
    assert project.read(NODE) == before


def test_a_successor_that_holds_the_old_words_is_read_whole(project, pair):
    longer = project.json("remember", f"{OLD} or elsewhere", "--in", "api")["id"]
    supersede(project, (longer, pair[1]))
    assert f"{OLD} or elsewhere" in project.run("read", "api").output


def test_it_keeps_its_section_when_the_rules_around_it_go(project):
    modules(project, "api")
    texts = ("Retrying twice", "Retrying thrice")
    options = ("--in", "api", "--section", "prohibition")
    old, new = (project.json("remember", text, *options)["id"] for text in texts)
    supersede(project, (new, old))
    assert f"kg unlink {new} {old}" in project.run("withdraw", new, "--reason", "No").output
    project.run("unlink", new, old)
    assert project.json("read", old)["section"] == "prohibition"
    project.run("withdraw", old, "--reason", "No")
    assert not project.exists(NODE)


def test_it_stays_hidden_until_its_last_successor_is_unlinked(project, pair):
    other = project.json("remember", "Use the diagram tool", "--in", "api")["id"]
    for new in (pair[0], other):
        chain(project, new, pair[1], link_type="supersedes")
    project.run("unlink", *pair)
    assert not is_shown(project)
    project.run("unlink", other, pair[1])
    assert is_shown(project)


def test_a_link_with_a_last_day_leaves_the_node_alone(project, pair):
    assert "hosts still read it" in supersede(project, pair, "--valid-until", "2999-01-01")
    assert is_shown(project)


def test_it_is_not_stale_and_update_mends_a_link_deleted_by_hand(project, pair):
    supersede(project, pair)
    project.write("api/main.txt", "changed")
    project.run("lint")
    project.write("api/main.txt", "api")
    shutil.rmtree(project.root / ".knowledge/links")
    assert "is no longer superseded" in project.run("lint", status=1).output
    project.run("update")
    assert is_shown(project) and not project.json("lint")["findings"]


@pytest.mark.parametrize("name", ["all.json", "vault"])
def test_it_is_still_hidden_after_an_export_and_import(project, pair, tmp_path, name):
    supersede(project, pair)
    project.run("export", tmp_path / name)
    other = Sandbox(tmp_path / "other")
    modules(other, "api")
    other.run("import", tmp_path / name, "--yes")
    assert (
        not is_shown(other) and other.run("export", "-").output == project.run("export", "-").output
    )
    other.run("unlink", *pair)
    assert is_shown(other)


def test_a_markdown_export_is_not_json_under_another_name(project):
    assert "is a folder" in project.run("export", "all.md", status=1).output
    assert not project.exists("all.md")


def test_claude_code_is_not_sent_it(project, pair, claude, home):
    turns = [claude.call("Read", file_path=str(project.root / "api/main.txt"))]
    supersede(project, pair)
    result = run_claude(claude, home, project.root, turns)
    assert result.reached(NEW) and not result.reached("Never write")
    project.run("unlink", *pair)
    assert run_claude(claude, home, project.root, turns).reached("Never write")
