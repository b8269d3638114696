"""Finding the project, reading files and settings, the index and the event log."""

import json

import pytest

from knowledge_graph.core import config, files, index, memo, yamlio
from knowledge_graph.core.errors import UserError
from knowledge_graph.runtime import events, jsonio, settings
from knowledge_graph.runtime.project import find_project
from knowledge_graph.runtime.text import tokens
from tests.sandbox import Sandbox


def test_the_project_is_found_from_a_subfolder(project):
    project.write("src/deep/a.py", "")
    assert find_project(str(project.root / "src/deep")).root == str(project.root)


def test_paths_outside_the_project_have_no_name(project, tmp_path):
    (project.root / "out").symlink_to(tmp_path)
    assert project.project.relative("src/../a.py") == "a.py"
    assert project.project.relative("../project-2/a.py") is None
    assert project.project.relative("out/a.py") is None


def test_a_nested_worktree_shares_data_and_names_its_own_files(project):
    project.change("src/a.py")
    nested = project.worktree(".claude/worktrees/w")
    assert nested.project.data == project.project.data
    assert nested.project.index_path != project.project.index_path
    assert project.project.relative(".claude/worktrees/w/src/a.py") == "src/a.py"


def test_a_linked_data_folder_is_refused(project, tmp_path):
    (project.root / ".knowledge-graph").symlink_to(tmp_path)
    with pytest.raises(OSError, match="symbolic link"):
        events.append(project.project, [events.new("r", "a.py")])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_text_is_read_and_saved_as_it_was(encoding):
    data = "café\r\nnext\r\n".encode(encoding)
    file = files.decode(data, "a.md")
    assert (file.readable, file.newline, file.encode(file.text)) == ("café\nnext\n", "\r\n", data)


@pytest.mark.parametrize("text", ["", "{", '{"a": 1} x', '{"a": "\\x"}', "[" * 100_000])
def test_bad_json_is_a_value_error(text):
    with pytest.raises(ValueError):
        jsonio.loads(text)


def test_json_round_trips():
    value = {"模块": ['q"d\\d+', 1.5, None, True]}
    assert json.loads(jsonio.dumps(value)) == jsonio.loads(json.dumps(value)) == value


def test_junk_in_the_log_costs_only_its_own_line(project):
    project.write(".knowledge-graph/graph-events.jsonl", 'junk\n{"x":1}\n{"e":"r","p":"half')
    events.append(project.project, [events.new("r", "a.py")])
    assert project.run("events", "--jq", ".events[].p").stdout == "a.py\n"


def test_a_bad_jq_expression_is_bad_usage(project):
    assert "--jq" in project.run("events", "--jq", ".[", status=2).stderr


@pytest.mark.parametrize("text", ["word " * 200, "规则" * 200])
def test_shortened_text_fits_its_budget(text):
    assert 20 < tokens.estimate(tokens.shorten(text, 30)) <= 30


def test_hooks_see_the_settings_that_were_loaded(project):
    project.write(".knowledge/config.yaml", "\ufeffExclude:\r\n  - docs/\r\n")
    assert config.load(project.project)["exclude"] == ["docs/"]
    assert settings.current(project.project)["exclude"] == ["docs/"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("background_refresh: maybe", "background_refresh must be true or false"),
        ("exclud: [a]", "Did you mean exclude"),
        ("\nexclude: [a", r"config.yaml:\d: invalid YAML"),
    ],
)
def test_a_bad_setting_is_named(project, text, message):
    project.write(".knowledge/config.yaml", text)
    with pytest.raises(UserError, match=message):
        config.load(project.project)


@pytest.mark.parametrize("text", ["a: &a [1, 2]\nb: [*a, *a]", "a: " + "[" * 50 + "]" * 50])
def test_yaml_that_could_explode_is_refused(text):
    with pytest.raises(UserError, match=r"alias|nested"):
        yamlio.parse_mapping(text, "a.yaml")


def counting_part(schema="CREATE TABLE runs (n);"):
    return index.Part(
        "runs", schema, lambda *_: "same", lambda _, db: db.execute("INSERT INTO runs VALUES (1)")
    )


def runs(project, part):
    with index.current(project.project, part) as db:
        return db.execute("SELECT count(*) FROM runs").fetchone()[0]


def test_a_part_is_updated_only_when_its_input_changes(project):
    assert [runs(project, counting_part()) for _ in range(2)] == [1, 1]


def test_one_pass_reads_an_input_once_unless_another_process_updated_the_part(project):
    asked = []
    read = memo.once(lambda _: asked.append(1) or "same")
    part = index.Part("runs", "CREATE TABLE runs (n);", lambda p, _: read(p), lambda p, _: read(p))
    with memo.one_pass():
        runs(project, part)
        with index.current(project.project, part) as db:
            assert len(asked) == 1
            db.execute("UPDATE parts SET fingerprint = '=newer'")
        runs(project, part)
        assert len(asked) == 2
    runs(project, part)
    assert len(asked) == 3


def test_a_new_schema_rebuilds_the_index(project):
    runs(project, counting_part())
    with index.current(project.project, counting_part("CREATE TABLE runs (m);")) as db:
        assert [row["m"] for row in db.execute("SELECT * FROM runs")] == [1]


def test_a_damaged_index_is_rebuilt(project):
    runs(project, counting_part())
    project.write(".knowledge-graph/index.sqlite", b"half-written" * 500)
    assert runs(project, counting_part()) == 1


def test_the_home_folder_is_not_indexed_by_a_stray_command(home):
    folder = Sandbox(home, git=False)
    assert "is not a project" in folder.run("status", status=1).stderr
    assert not folder.exists(".knowledge-graph")


@pytest.mark.parametrize("marker", [".git", ".knowledge-graph"])
def test_a_plain_folder_is_not_taken_for_part_of_the_home_folder(home, marker):
    (home / marker).mkdir()
    (home / "sketch").mkdir()
    assert find_project(str(home / "sketch")).root == str((home / "sketch").resolve())
