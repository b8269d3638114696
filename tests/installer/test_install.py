import json
import os
import tomllib

import pytest

from knowledge_graph.installer import machine
from knowledge_graph.runtime.project import LAUNCHER
from tests.installer.support import (
    CODEX_CONFIG,
    LOCAL_SETTINGS,
    SETTINGS,
    commands,
    settings,
    snapshot,
)
from tests.sandbox import Sandbox

BEGIN = "<!-- knowledge-graph:codex begin -->"
THEIRS = {"hooks": [{"type": "command", "command": "./lint.sh"}]}


@pytest.mark.parametrize(
    ("path", "text", "message"),
    [
        (SETTINGS, '{\n  // fast\n  "model": "x"\n}', ":2:3: invalid JSON (a comment)"),
        (".mcp.json", '{"mcpServers": {},}', "invalid JSON (a trailing comma)"),
        (".mcp.json", '{"mcpServers": {\n', ":2:1: invalid JSON (cut short)"),
        (SETTINGS, "[]", ":1:1: the whole file should be an object"),
        (SETTINGS, '{\n "hooks": []}', ':2:11: "hooks" should be an object'),
        (SETTINGS, '{"hooks": {"Stop": {}}}', ':1:20: "hooks.Stop" should be a list'),
        (".mcp.json", '{"mcpServers": null}', ':1:16: "mcpServers" should be an object'),
        (LOCAL_SETTINGS, '{"permissions": {"allow": "x"}}', '"permissions.allow" should be a list'),
        pytest.param(SETTINGS, "[" * 100_000, "nested too deeply", id="deep"),
        (CODEX_CONFIG, "model = \n", "line 1, column 9"),
        (CODEX_CONFIG, "mcp_servers = 3\n", '"mcp_servers" should be a table'),
        (CODEX_CONFIG, 'mcp_servers = { a = { command = "a" } }\n', "not inline"),
        ("AGENTS.md", f"{BEGIN}\nMy own words\n", "do not form a pair"),
        (".codex", "", "cannot be read"),
    ],
)
def test_a_bad_file_is_named_and_nothing_changes(project, path, text, message):
    project.write(path, text)
    before = snapshot(project, skipping=[".git"])
    error = project.run("install", status=1).stderr
    assert path in error and message in error and "Nothing was changed" in error
    assert snapshot(project, skipping=[".git"]) == before
    assert not machine.pointer_file().exists()


def test_all_bad_files_are_named_at_once(project):
    project.write(SETTINGS, "{")
    project.write(".mcp.json", "{")
    error = project.run("install", status=1).stderr
    assert SETTINGS in error and ".mcp.json" in error


def test_an_empty_settings_file_counts_as_an_empty_object(project):
    project.write(SETTINGS, "")
    project.run("install")
    assert len(commands(project, "SessionStart")) == 1


def test_the_users_formatting_is_kept_and_followed(project):
    theirs = '\ufeff{\r\n    "z": [1,  2],\r\n    "a": {"é": "\\u00e9", "n": 1.50}'
    project.write(SETTINGS, theirs + "\r\n}")
    project.run("install")
    text = project.read(SETTINGS)
    assert text.startswith(theirs + ',\r\n    "hooks": {\r\n        "SessionStart": [\r\n')
    assert text.endswith("\r\n    }\r\n}") and text.count("\n") == text.count("\r\n")


def test_another_tools_hooks_stay_first(project):
    project.write(
        SETTINGS, json.dumps({"hooks": {"SessionStart": [THEIRS], "PreToolUse": [THEIRS]}})
    )
    project.run("install")
    for event in ("SessionStart", "PreToolUse"):
        theirs, ours = commands(project, event)
        assert theirs == "./lint.sh" and LAUNCHER in ours


def test_installing_twice_touches_nothing(project):
    paths = [change["path"] for change in project.json("install")["changes"]]
    written = [(project.root / path).stat().st_mtime_ns for path in paths]
    assert project.json("install")["changes"] == []
    assert [(project.root / path).stat().st_mtime_ns for path in paths] == written


def test_only_a_deleted_hook_comes_back(project):
    project.run("install")
    whole, damaged = settings(project), settings(project)
    del damaged["hooks"]["PreCompact"]
    project.write(SETTINGS, json.dumps(damaged, indent=2))
    assert project.json("install")["changes"] == [{"path": SETTINGS, "action": "edit"}]
    assert settings(project) == whole


def test_an_upgrade_replaces_old_entries_and_keeps_what_the_user_added(project):
    old = {"type": "command", "command": f"sh {LAUNCHER} hook"}
    users = {"type": "command", "command": f"sh {LAUNCHER} check"}
    hooks = {"Stop": [{"hooks": [old, users, old]}], "PostCompact": [{"hooks": [old]}]}
    project.write(SETTINGS, json.dumps({"hooks": hooks}))
    server = {"command": LAUNCHER, "env": {"KG_PROJECT_DIR": "app"}}
    project.write(".mcp.json", json.dumps({"mcpServers": {"knowledge-graph": server}}))
    project.write(CODEX_CONFIG, f'[mcp_servers."knowledge-graph"]\nargs = [\n"{LAUNCHER}"]\nx = 1')
    project.run("install")
    assert commands(project, "Stop") == [*commands(project, "SessionStart"), users["command"]]
    assert "PostCompact" not in settings(project)["hooks"]
    server = settings(project, ".mcp.json")["mcpServers"]["knowledge-graph"]
    assert (server["command"], server["env"]) == ("git", {"KG_PROJECT_DIR": "app"})
    table = tomllib.loads(project.read(CODEX_CONFIG))["mcp_servers"]["knowledge-graph"]
    assert (table["args"], table["x"]) == (server["args"], 1)


@pytest.mark.parametrize(("link", "real"), [("CLAUDE.md", "AGENTS.md"), ("AGENTS.md", "CLAUDE.md")])
def test_a_linked_guide_stays_a_link_and_gets_one_block(project, link, real):
    project.write(real, "# Guide\n")
    (project.root / link).symlink_to(real)
    project.run("install")
    assert os.readlink(project.root / link) == real
    assert project.read(real).count(BEGIN) == 1
    assert "Read `CLAUDE.md`" not in project.read(real)


def test_latin_1_text_keeps_its_bytes(project):
    theirs = project.write("AGENTS.md", "Café déjà vu\n".encode("latin-1"))
    project.run("install")
    assert (project.root / "AGENTS.md").read_bytes().startswith(theirs + b"\n" + BEGIN.encode())


def test_the_guide_points_to_the_root_node_that_it_hides(project):
    project.write("CLAUDE.md", "Use tabs.\n")
    project.write("AGENTS.md", "Use short names.\n")
    project.run("install")
    assert "Read `CLAUDE.md`" in project.read("AGENTS.md")


def test_a_guide_in_another_letter_case_gets_no_twin(project):
    project.write("agents.md", "Use tabs.\n")
    project.run("install")
    assert BEGIN in project.read("agents.md") and "AGENTS.md" not in os.listdir(project.root)


def test_a_link_out_of_the_project_is_not_written_through(project, home):
    (home / ".profile").write_text("mine\n")
    (project.root / "AGENTS.md").symlink_to(home / ".profile")
    assert "AGENTS.md leads outside" in project.run("install", status=1).stderr
    assert (home / ".profile").read_text() == "mine\n"


def test_committed_files_are_the_same_in_every_checkout(project, tmp_path):
    project.run("install")
    project.commit("Install")
    assert project.git("status", "--porcelain") == ""
    for path in project.git("ls-files").splitlines():
        assert str(tmp_path) not in project.read(path)
        assert machine.this_installation()[0] not in project.read(path)
    for other in (project.clone(tmp_path / "clone"), project.worktree(tmp_path / "second")):
        assert [change["path"] for change in other.json("install")["changes"]] == [LOCAL_SETTINGS]
        assert other.git("status", "--porcelain") == ""


@pytest.mark.parametrize("spelling", ["{home}/", "~/", "{home}/../home/.", "{home}/.."])
def test_the_home_folder_is_refused(project, home, spelling):
    error = project.run("install", spelling.format(home=home), status=1).stderr
    assert "home folder" in error
    assert os.listdir(home) == [".gitconfig"]


def test_a_missing_folder_is_refused(project):
    assert "is not a folder" in project.run("install", "nowhere", status=1).stderr


def test_both_settings_files_hold_the_same_few_events(project):
    project.run("install")
    hooks = settings(project)["hooks"]
    assert hooks == settings(project, LOCAL_SETTINGS)["hooks"]
    assert not {"PostCompact", "WorktreeCreate", "FileChanged"} & set(hooks)
    assert all(0 < groups[0]["hooks"][0]["timeout"] <= 30 for groups in hooks.values())
    assert list(settings(project)) == ["hooks"], "approvals are not given for teammates"


def test_the_index_needs_no_import_in_a_file_of_the_users(project):
    project.write("src/CLAUDE.md", "- Never push to main.\n")
    theirs = project.write(".claude/CLAUDE.md", "Be brief.\n")
    project.run("install")
    assert "src" in project.read(".claude/rules/knowledge-index.md")
    assert project.read(".claude/CLAUDE.md") == theirs


def test_codex_gets_its_own_entry_with_top_level_keys_first(project):
    project.write(CODEX_CONFIG, '#:schema x.json\n[tools]\nnote = """\n[a]\n"""\n')
    project.run("install")
    config = tomllib.loads(project.read(CODEX_CONFIG))
    assert project.read(CODEX_CONFIG).startswith("#:schema")
    assert config["tools"] == {"note": "[a]\n"} and config["mcp_optional_startup_grace_ms"] == 5000
    passed_on = config["mcp_servers"]["knowledge-graph"]["env_vars"]
    assert {"KG_PROJECT_DIR", "XDG_CONFIG_HOME", "CODEX_HOME"} <= set(passed_on)


def test_a_dry_run_shows_the_diff_and_writes_nowhere(project, home):
    project.write(".gitignore", "dist/\n")
    before = snapshot(project, skipping=[".git"])
    output = project.run("install", "--dry-run", "--init").stdout
    assert (
        "+++ b/.gitignore" in output and "\n dist/\n" in output and "+.knowledge-graph/" in output
    )
    assert snapshot(project, skipping=[".git"]) == before
    assert os.listdir(home) == [".gitconfig"]


def test_it_says_when_git_would_keep_the_setup_from_teammates(project):
    project.write(".gitignore", ".claude/\n")
    assert "git ignores .claude/" in project.run("install").stdout


@pytest.mark.parametrize("git", [True, False])
def test_a_folder_without_history_installs_with_less_to_say(tmp_path, git):
    output = Sandbox(tmp_path / "new", git=git).run("install", "--init").stdout
    assert "Installed" in output and "No git history" in output
