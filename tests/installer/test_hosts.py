import hashlib
import json
import os
import subprocess

import pytest

from knowledge_graph.installer import wiring
from tests.installer.support import (
    CODEX_CONFIG,
    CODEX_HOOKS,
    RULE,
    SETTINGS,
    commands,
    read_node_through,
    settings,
    snapshot,
)

FILES = {
    "claude": SETTINGS,
    "codex": CODEX_CONFIG,
    "copilot": ".github/hooks/knowledge-graph.json",
    "cursor": ".cursor/mcp.json",
    "gemini": ".gemini/settings.json",
    "opencode": "opencode.json",
    "qwen": ".qwen/settings.json",
}
CODEX_SKILL = ".agents/skills/knowledge-graph/SKILL.md"


def wired(project):
    present = [host for host, path in FILES.items() if project.exists(path)]
    return [host for host in present if "scripts/kg" in project.read(FILES[host])]


@pytest.mark.parametrize(
    ("theirs", "more"),
    [("a.py", []), (".cursor/rules/a.mdc", ["cursor"]), ("opencode.json", ["opencode"])],
)
def test_the_default_is_claude_and_codex_and_those_the_project_has(project, theirs, more):
    project.write(theirs, "{}")
    project.run("install")
    assert wired(project) == ["claude", "codex", *more]


@pytest.mark.parametrize("host", FILES)
def test_one_host_stays_the_only_one_in_upgrades_and_clones(project, tmp_path, host):
    project.run("install", "--host", host)
    assert project.json("install")["changes"] == []
    project.commit("Install")
    clone = project.clone(tmp_path / "clone")
    clone.run("install")
    assert wired(project) == wired(clone) == [host]
    clone.run("uninstall")
    assert snapshot(clone) == {}


def test_a_host_that_was_left_out_stays_out_and_can_be_added(project):
    project.write(".cursor/mcp.json", "{}")
    project.run("install", "--host", "claude,Codex")
    project.run("install")
    assert wired(project) == ["claude", "codex"]
    project.run("install", "--host", "cursor", "--host", "opencode")
    assert wired(project) == ["claude", "codex", "cursor", "opencode"]


def test_an_unknown_host_is_bad_usage(project):
    assert "opencode" in project.run("install", "--host", "vim", status=2).stderr
    assert snapshot(project) == {}


def test_a_broken_file_of_another_host_is_in_nobodys_way(project):
    project.write(".mcp.json", "{")
    project.run("install", "--host", "codex")
    project.run("uninstall")
    assert snapshot(project) == {".mcp.json": b"{"}


def test_cursors_server_finds_the_workspace_from_any_folder(project, tmp_path):
    project.write("api/CLAUDE.md", f"- {RULE}.\n")
    project.run("install", "--host", "cursor")
    entry = settings(project, FILES["cursor"])["mcpServers"]["knowledge-graph"]
    args = [arg.replace("${workspaceFolder}", str(project.root)) for arg in entry["args"]]
    assert RULE in read_node_through([entry["command"], *args], tmp_path)


def test_opencodes_server_starts_in_a_subfolder(project):
    project.write("api/CLAUDE.md", f"- {RULE}.\n")
    project.run("install", "--host", "opencode")
    entry = settings(project, "opencode.json")["mcp"]["knowledge-graph"]
    assert entry["type"] == "local"
    assert RULE in read_node_through(entry["command"], project.root / "api")


@pytest.mark.parametrize(
    "text",
    [
        '{\n  // "a", }\n  "$schema": "https://x/y.json", /* b */\n  "mcp": {"c": {},},\n}\n',
        '{\n  "mcp": {\n    // "none": {}\n  }\n}\n',
    ],
)
def test_comments_are_kept_where_the_host_allows_them(project, text):
    project.write("opencode.jsonc", text)
    project.run("install")
    merged = iter(project.read("opencode.jsonc"))
    assert all(character in merged for character in text)
    assert "scripts/kg" in project.read("opencode.jsonc") and not project.exists("opencode.json")
    assert project.json("install")["changes"] == []
    project.run("uninstall")
    assert project.read("opencode.jsonc") == text


def test_codexs_hook_entries_never_change():
    """A change here makes Codex skip our hooks for every user, until they review them again."""
    hooks = wiring.hooks("codex", wiring.handler("codex"), enforcing=True)[:8]
    entries = json.dumps([(hook.event, hook.group) for hook in hooks])
    assert hashlib.sha256(entries.encode()).hexdigest()[:16] == "ffa3576600c3420a"


def test_no_codex_hook_changes_its_place_which_is_what_an_approval_names(project):
    theirs = {"hooks": [{"type": "command", "command": "./lint.sh"}]}
    project.write(CODEX_HOOKS, json.dumps({"hooks": {"Stop": [theirs]}}))
    project.run("install")
    document = settings(project, CODEX_HOOKS)
    document["hooks"]["Stop"].append(theirs)
    project.write(CODEX_HOOKS, json.dumps(document))
    assert project.json("install")["changes"] == []
    assert commands(project, "Stop", CODEX_HOOKS)[::2] == ["./lint.sh"] * 2


def test_codexs_hook_for_this_system_runs_in_this_systems_shell(project):
    project.write("src/a.py", "")
    assert "approve our hooks" in project.run("install").stdout
    [handler] = settings(project, CODEX_HOOKS)["hooks"]["PostToolUse"][0]["hooks"]
    payload = json.dumps({"hook_event_name": "PostToolUse", "session_id": "kg-doctor"})
    for name in ["commandWindows", *["command"] * (os.name != "nt")]:
        done = subprocess.run(
            handler[name],
            shell=True,
            cwd=project.root / "src",
            input=payload.encode(),
            capture_output=True,
        )
        assert (done.returncode, done.stderr) == (0, b"") and b"ready" in done.stdout


def test_codexs_skill_holds_no_variable_and_prefers_the_server(project):
    project.run("install", "--host", "codex")
    skill = project.read(CODEX_SKILL)
    assert "$ARGUMENTS" not in skill and "${" not in skill and "allowed-tools" not in skill
    assert "`kg_query` for `kg query`" in skill and "## query" in skill


@pytest.mark.skipif(os.name == "nt", reason="links take special rights")
def test_folders_of_skills_that_are_linked_get_one_skill(project):
    project.write(".claude/skills/theirs/SKILL.md", "Theirs\n")
    (project.root / ".agents").mkdir()
    (project.root / ".agents/skills").symlink_to("../.claude/skills")
    before = snapshot(project)
    project.run("install")
    assert "$ARGUMENTS" in project.read(CODEX_SKILL)
    assert project.json("install")["changes"] == []
    project.run("uninstall")
    assert snapshot(project) == before
