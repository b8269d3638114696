"""Setting up each host, taking it out again, and what the doctor says of it."""

import json

import pytest

from knowledge_graph.runtime.hosts import HOSTS
from knowledge_graph.runtime.project import LAUNCHER
from tests.installer.support import BARE_PATH, settings, snapshot

ALL = ("--host", ",".join(HOSTS))
THEIR_HOOK = '{"hooks": [{"type": "command", "command": "./lint.sh"}]}'
THEIRS = {
    ".gemini/settings.json": (
        '\ufeff{\r\n\t// ours\r\n\t"context": {"fileName": ["GEMINI.md", "AGENTS.md"]},\r\n'
        f'\t"hooks": {{"AfterTool": [{THEIR_HOOK}]}}\r\n}}'
    ),
    ".qwen/settings.json": '{"$version": 4, "hooks": {}, "mcpServers": {"db": {"command": "db"}}}',
    ".cursor/hooks.json": '{\n   "version": 1,\n   "hooks": {"stop": [{"command": "./a.sh"}]}\n}\n',
    "opencode.json": '{"$schema": "https://opencode.ai/config.json"}',
    ".github/hooks/audit.json": '{"version": 1, "hooks": {}}\n',
    ".opencode/plugins/theirs.js": "export const Theirs = async () => ({});\n",
}


@pytest.mark.parametrize(
    ("host", "sign"), [(name, sign) for name, host in HOSTS.items() for sign in host.signs]
)
def test_a_host_is_found_by_its_config(project, host, sign):
    project.write(sign if "." in sign[1:] or sign == ".cursorrules" else f"{sign}/a.md", "{}")
    found = project.json("install", "--dry-run")["hosts"]
    assert set(found) == {"claude", "codex", host}


@pytest.mark.parametrize("in_clone", [False, True])
def test_uninstall_gives_every_hosts_files_back(project, tmp_path, in_clone):
    project.commit("Start", THEIRS)
    before = snapshot(project)
    project.run("install", *ALL)
    assert all(LAUNCHER in project.read(host.hook_files[0]) for host in HOSTS.values())
    assert "./lint.sh" in project.read(".gemini/settings.json")
    assert project.json("install")["changes"] == []
    project.commit("Install")
    project = project.clone(tmp_path / "clone") if in_clone else project
    project.run("uninstall")
    assert snapshot(project) == before


def test_an_upgrade_leaves_one_current_entry_for_each_event(project):
    project.run("install", "--host", "cursor")
    current = settings(project, ".cursor/hooks.json")
    old = {"command": f"sh {LAUNCHER} hook cursor"}
    project.write(
        ".cursor/hooks.json", json.dumps(current | {"hooks": {"stop": [old] * 2, "x": [old]}})
    )
    project.run("install")
    assert settings(project, ".cursor/hooks.json") == current


@pytest.mark.parametrize(
    ("files", "names"),
    [
        ({}, ["GEMINI.md", "AGENTS.md"]),
        ({"CLAUDE.md": "Ours\n"}, ["GEMINI.md", "AGENTS.md", "CLAUDE.md"]),
        ({"GEMINI.md": "Ours\n"}, None),
        ({".gemini/settings.json": '{"context": {"fileName": "NOTES.md"}}'}, "NOTES.md"),
    ],
)
def test_gemini_is_pointed_to_the_common_guide_unless_it_has_its_own(project, files, names):
    project.commit("Start", files)
    project.run("install", "--host", "gemini")
    assert settings(project, ".gemini/settings.json").get("context", {}).get("fileName") == names


def test_saving_a_rule_wires_no_host(project):
    project.commit("Start", {"api/a.py": "", **THEIRS})
    project.run("install", "--host", "copilot")
    before = snapshot(project)
    project.run("remember", "Never publish", "--in", "api", "--command", "npm publish", "--enforce")
    changed = {path for path, content in snapshot(project).items() if before.get(path) != content}
    assert "api/CLAUDE.md" in changed
    for host in HOSTS.values():
        assert changed.isdisjoint([*host.hook_files, host.server_file])


def test_the_doctor_tries_every_hook_and_names_each_missing_trust(project, home, monkeypatch):
    monkeypatch.setenv("PATH", BARE_PATH)
    project.commit("Start", {"a.py": ""})
    project.run("install", *ALL)

    def examined(files):
        for path, content in files.items():
            (home / path).parent.mkdir(exist_ok=True)
            (home / path).write_text(f"// A comment\n{json.dumps(content)}")
        return [(each["name"], each["detail"]) for each in project.json("doctor")["checks"]]

    asking = {"security": {"folderTrust": {"enabled": True}}}
    checks = examined(
        {
            ".copilot/config.json": {"trustedFolders": [f"{project.root}-other"]},
            ".gemini/trustedFolders.json": {"/": "TRUST_FOLDER", str(project.root): "DO_NOT_TRUST"},
            ".qwen/settings.json": asking | {"disableAllHooks": True},
        }
    )
    assert [name for name, detail in checks if "not trust" in detail] == [
        "copilot",
        "gemini",
        "qwen",
    ]
    assert ("qwen", "has all hooks switched off") in checks
    assert all(("hook", f"{host}: a test event was answered") in checks for host in HOSTS)
    checks = examined(
        {
            ".copilot/config.json": {"trustedFolders": [str(project.root.parent)]},
            ".gemini/trustedFolders.json": {str(project.root / "a"): "TRUST_PARENT"},
            ".qwen/settings.json": {},
        }
    )
    assert [name for name, detail in checks if "is trusted" in detail] == [
        "copilot",
        "gemini",
        "qwen",
    ]
