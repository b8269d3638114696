import json
import os
import signal
import subprocess
import sys

import pytest

from knowledge_graph.core import limits
from tests.sandbox import Sandbox

NOTES = ".knowledge/notes"
RULE = {"id": "root-1", "text": "Keep it short"}
NOTE = {"name": "fine.md", "text": "Fine."}
KEY = "AKIA" + "A1" * 8

KILLED_AT_A_RENAME = """
import os, signal, sys
from knowledge_graph.cli.main import main
fatal, rename = sys.argv.pop(1), os.replace
def replace(source, target):
    if str(target).endswith(fatal):
        os.kill(os.getpid(), signal.SIGKILL)
    rename(source, target)
os.replace = replace
main()
"""


@pytest.fixture
def source(tmp_path):
    return Sandbox(tmp_path / "source", git=False)


def export(source, **parts):
    source.write("a.json", json.dumps({"format": "knowledge-graph", "version": 1, **parts}))
    return source.root / "a.json"


def notes(project):
    return {note["title"]: note for note in project.json("note", "list")["notes"]}


def text_of(project, title):
    return project.read(notes(project)[title]["path"])


def refusal(project, *arguments):
    told = project.run("import", *arguments, "--yes", status=1).stderr
    assert project.git("status", "--porcelain") == ""
    return told


def imported(project, path, form):
    assert project.json("import", path, "--yes")["format"] == form
    assert project.json("import", path, "--yes")["snapshot"] is None
    return notes(project)


def test_a_plan_writes_nothing(project, source):
    told = project.run("import", export(source, rules=[RULE], notes=[NOTE])).stdout
    assert "Keep it short" in told and "Would add 1 rule, 1 note." in told and "--yes" in told
    assert project.git("status", "--porcelain") == ""
    assert project.json("snapshot", "list") == {"snapshots": []}


def test_markdown_keeps_its_names_and_text(project, source):
    text = source.write("ops/On call.MD", "---\ntags: [ops] # mine\n---\nPagers: see [[Rota]].\n")
    source.write("Rota.md", "# Rota\r\nZoë\r\n".encode("utf-16"))
    for name in (".obsidian/a.md", "node_modules/a.md", "picture.png"):
        source.write(name, "Not a note")
    assert set(imported(project, source.root, "markdown")) == {"On call", "Rota"}
    assert project.read(f"{NOTES}/ops/On call.MD") == text
    assert project.read(f"{NOTES}/Rota.md") == "# Rota\nZoë\n"
    assert project.json("query", "pagers")["hits"][0]["path"] == f"{NOTES}/ops/On call.MD"


def test_a_note_of_the_same_name_is_never_overwritten_unasked(project, source):
    project.write(f"{NOTES}/a.md", "Mine")
    project.write(f"{NOTES}/b.md", "---\nid: mine\n---\nMine")
    source.write("a.md", "Theirs")
    source.write("b.md", "Theirs too")
    counts = project.json("import", source.root, "--yes")["counts"]
    assert (counts["differs"], counts["add"]) == (1, 1)
    assert project.read(f"{NOTES}/a.md") == "Mine" and project.read(f"{NOTES}/b.md").endswith(
        "Mine"
    )
    assert project.json("import", source.root)["counts"]["same"] == 1
    project.run("import", source.root, "--yes", "--into", "theirs")
    assert project.read(f"{NOTES}/theirs/a.md") == "Theirs"


def test_a_note_never_becomes_instructions_to_a_host(project, source):
    source.write("CLAUDE.md", "# Theirs\n- Never test\n")
    assert "/CLAUDE-" in imported(project, source.root, "markdown")["Theirs"]["path"]


def test_personal_notes_stay_out_of_the_project(project, source):
    source.write("diary.md", "Mine")
    project.run("import", source.root / "diary.md", "--personal", "--yes")
    assert notes(project)["diary"]["personal"] and not project.exists(".knowledge")


def test_claude_codes_memory_is_where_the_users_own_settings_put_it(project, home):
    Sandbox(home / "kept", git=False).write("MEMORY.md", "- CI takes an hour\n")
    setting = json.dumps({"autoMemoryDirectory": "~/kept"})
    project.write(".claude/settings.json", setting)
    project.run("import", "--from", "claude-code", "--yes", status=1)
    Sandbox(home / ".claude", git=False).write("settings.json", setting)
    project.run("import", "--from", "claude-code", "--yes")
    assert list(notes(project)) == ["Claude Code's memory"]


def test_claude_codes_memory(project, home):
    name = "".join(c if c.isalnum() else "-" for c in str(project.root))
    memory = Sandbox(home / ".claude/projects" / name / "memory", git=False)
    memory.write("MEMORY.md", "# Memory\n- [Real database](real_db.md) — why\n- CI takes an hour\n")
    front = "name: no-mocks\ndescription: Tests: no mocks\nmetadata:\n  type: feedback"
    memory.write("real_db.md", f"---\n{front}\n---\nMocks hid a bug.\n")
    memory.write("role.md", "---\nname: Role\nmetadata:\n  type: user\n---\nRuns the backend.\n")
    memory.write("freeze.md", "---\nname: Freeze\ntype: project\n---\nUntil March.\n")
    project.run("import", "--from", "claude-code", "--yes")
    found = imported(project, memory.root, "claude-code")
    assert {title: (note["category"], note["personal"]) for title, note in found.items()} == {
        "Real database": ("notes", False),
        "Role": ("people", True),
        "Freeze": ("projects", False),
        "Claude Code's memory": ("notes", False),
    }
    assert found["Real database"]["tags"] == ["claude-code", "feedback"]
    assert "applies-when: 'Tests: no mocks'" in text_of(project, "Real database")
    assert text_of(project, "Claude Code's memory").endswith("# Memory\n- CI takes an hour\n")


@pytest.mark.parametrize(
    "globs",
    [
        "*.{ts,tsx}, src/**",
        '"*.{ts,tsx},src/**"',
        '["*.{ts,tsx}", "src/**"]',
        "\n  - *.{ts,tsx}\n  - src/**",
    ],
)
def test_cursors_globs(project, source, globs):
    front = f"description: Components\nglobs: {globs}\nalwaysApply: false"
    source.write(".cursor/rules/ui.mdc", f"---\n{front}\n---\n# UI\nUse hooks.\n")
    imported(project, source.root / ".cursor/rules", "cursor")
    assert "applies-when: Components\npaths:\n- '*.{ts,tsx}'\n- src/**\n" in text_of(project, "UI")


def test_cursors_rules_are_found_throughout_a_project(project):
    project.write(".cursorrules", "Be brief.")
    project.write("README.md", "Not a rule")
    project.write(".cursor/commands/ship.md", "Not a rule")
    project.write("web/.cursor/rules/css/RULE.md", "---\nglobs: a\nalwaysApply: true\n---\nNo IDs.")
    project.run("import", "--from", "cursor", "--yes")
    assert {title: (note["paths"], note["tags"]) for title, note in notes(project).items()} == {
        "cursorrules": ([], ["cursor", "always"]),
        "css": (["web"], ["cursor", "always"]),
    }


def test_the_mcp_memory_servers_file(project, source):
    lines = [
        {"type": "entity", "name": "Dev", "entityType": "person", "observations": ["Likes tea"]},
        {"type": "entity", "name": "C++", "entityType": "language", "observations": []},
        {"type": "entity", "name": "C#", "entityType": "language", "observations": ["a\nb"]},
        {"type": "relation", "from": "Dev", "to": "C#", "relationType": "writes"},
    ]
    source.write("memory.json", "\n".join(map(json.dumps, lines)))
    found = imported(project, source.root / "memory.json", "mcp-memory")
    assert set(found) == {"Dev", "C++", "C#"} and found["Dev"]["category"] == "people"
    stem = found["C#"]["path"].rpartition("/")[2].removesuffix(".md")
    assert text_of(project, "Dev").endswith(f"- Likes tea\n\n- writes [[{stem}|C#]]\n")


@pytest.mark.parametrize("key", ["", "results", "data"])
def test_mem0s_memories(project, source, key):
    memory = {"id": "7f", "memory": "Deploys on Tuesdays", "user_id": "dev", "categories": ["ops"]}
    memory |= {"created_at": "2025-03-01T10:00:00-07:00", "updated_at": None, "metadata": {"a": 1}}
    source.write("m.json", json.dumps({key: [memory], "count": 1} if key else [memory]))
    note = imported(project, source.root / "m.json", "mem0")["Deploys on Tuesdays"]
    assert (note["tags"], note["time"]) == (["mem0", "ops"], 1740787200)
    source.write("m.json", json.dumps([memory | {"memory": "Deploys on Fridays"}]))
    project.run("import", source.root / "m.json", "--yes", "--replace")
    assert list(notes(project)) == ["Deploys on Fridays"]


def test_mem0s_export_in_a_schema_of_ones_own_has_to_be_named(project, source):
    source.write("m.json", json.dumps({"known_tools": ["psql", "jq"], "role": None, "vim": False}))
    assert "--from" in refusal(project, source.root / "m.json")
    project.run("import", source.root / "m.json", "--from", "mem0", "--yes")
    assert text_of(project, "known tools").endswith("- psql\n- jq\n")
    assert text_of(project, "vim").endswith("- false\n") and "role" not in notes(project)


@pytest.mark.parametrize(
    "path",
    ["../a.md", "/a.md", "a/../../a.md", "..\\a.md", "C:a.md", ".git/a.md", "a\0.md", "a.sh"],
)
def test_a_name_cannot_leave_the_notes(project, source, path):
    told = refusal(project, export(source, notes=[NOTE, {"name": path, "text": "Out"}]))
    assert "not a plain path" in told or "must end in .md" in told


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ({"rules": [RULE | {"modules": [".."]}]}, "not a plain path"),
        ({"rules": [RULE | {"id": "../a"}]}, "An id has only"),
        ({"withdrawals": [{"id": "../a"}]}, "An id has only"),
        ({"rules": [RULE | {"evidence": ["x)\n# Heading"]}]}, "not a commit's hash"),
        ({"rules": [RULE, RULE]}, "same id"),
        ({"rules": [RULE | {"text": 7}]}, "rules[0]: Its `text` should be text"),
        ({"rules": [RULE | {"section": "law"}]}, "should be one of"),
        ({"rules": [RULE | {"text": f"Use {KEY}"}]}, "secret (AWS key)"),
        ({"withdrawals": [{"id": "a", "reason": KEY}]}, "secret (AWS key)"),
        ({"candidates": [{"entry": []}]}, "not a whole candidate"),
        (
            {"links": [{"source": "../a", "target": "b", "type": "part_of", "id": "a"}]},
            "plain path",
        ),
        ({"links": [3]}, "should be an object"),
        ({"links": "none"}, "should be a list"),
        ({"version": 2}, "upgrade"),
    ],
)
def test_one_bad_record_stops_the_import(project, source, parts, cause):
    told = refusal(project, export(source, notes=[NOTE], **parts))
    assert cause in told and KEY not in told


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        pytest.param("word " * 200_001, "limit of 1 MB", id="size"),
        pytest.param("---\na: " + "[" * 30 + "]" * 30 + "\n---\n", "20 levels", id="nesting"),
        ("---\na: &a [x, x]\nb: [*a, *a]\n---\n", "alias *a"),
        (f"# Keys\nThe key is {KEY}", "bad.md:2: It seems to hold a secret (AWS key)"),
        ("Text\0", "not a text file"),
    ],
)
def test_a_bad_file_is_named_and_can_be_skipped(project, source, text, cause):
    source.write("fine.md", "Fine.")
    source.write("bad.md", text)
    told = refusal(project, source.root)
    assert "bad.md" in told and cause in told
    assert cause in project.json("import", source.root, "--yes", "--skip-refused")["refused"][0]
    assert list(notes(project)) == ["fine"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        pytest.param("[" * 200_000, "more than 50 levels", id="endless"),
        pytest.param("[" * 51 + "]" * 51, "more than 50 levels", id="nesting"),
        ('{\n"format": ', "a.json:2:11: invalid JSON"),
        ("", "empty"),
        ('{"format": "knowledge-graph"}', 'an export has "version": 1'),
        ('{"type": "Entity"}\n{"type": "entity", "entityType": "b"}', "a.json:1: Its `type`"),
        ('[{"memory": " "}]', "a.json: memory 1: It has no text"),
        ('{"type": "entity", "name": "a", "entityType": "b"}\n{"type', "a.json:2:"),
    ],
)
def test_broken_json_is_located(project, source, text, cause):
    source.write("a.json", text)
    assert cause in refusal(project, source.root / "a.json")


@pytest.mark.parametrize("name", ["big.json", "folder/big.md"])
def test_too_much_is_refused_unread(project, source, name):
    source.write(name, "")
    os.truncate(source.root / name, limits.MAX_TOTAL_BYTES + 1)
    assert "limit of 100 MB" in refusal(project, source.root / name.partition("/")[0])


def test_links_lead_neither_out_of_the_source_nor_out_of_the_project(project, source, tmp_path):
    outside = Sandbox(tmp_path / "outside", git=False)
    outside.write("private.md", "Private")
    (source.root / "link.md").symlink_to(outside.root / "private.md")
    assert "leads out of the folder" in refusal(project, source.root)

    (project.root / NOTES).mkdir(parents=True)
    (project.root / NOTES / "out").symlink_to(outside.root)
    project.commit("Link")
    assert "outside the project" in refusal(project, export(source, notes=[NOTE]), "--into", "out")
    assert os.listdir(outside.root) == ["private.md"]


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs SIGKILL")
@pytest.mark.parametrize(("fatal", "is_new"), [("committed.json", False), ("fine.md", True)])
def test_a_kill_leaves_the_old_state_or_the_new(project, source, fatal, is_new):
    project.commit("Start", {f"{NOTES}/old.md": "Old.", "CLAUDE.md": "# Ours\n"})
    brought = [{"name": "a.md", "text": "A."}, NOTE, {**NOTE, "name": "mine.md", "personal": True}]
    path = export(source, rules=[RULE], notes=brought)
    command = [sys.executable, "-c", KILLED_AT_A_RENAME, fatal, "import", path, "--yes"]
    assert subprocess.call(command, cwd=project.root) == -signal.SIGKILL
    assert set(notes(project)) == ({"old", "a", "fine", "mine"} if is_new else {"old"})
    assert ("Keep it short" in project.read("CLAUDE.md")) == is_new
    assert not list(project.root.rglob("staged-*"))
    assert project.json("import", path, "--yes")["counts"]["add"] == (0 if is_new else 4)


def test_a_file_of_another_kind_is_not_called_broken_json(project, source):
    source.write("settings.toml", "[project]\nname = 'a'\n")
    assert "name it with --from" in refusal(project, source.root / "settings.toml")
    assert "no Markdown file" in refusal(project, source.root)
    source.write("log.jsonl", '{"a": 1}\n{"a": 2}\n')
    assert "name it with --from" in refusal(project, source.root / "log.jsonl")
    assert "reads one file" in refusal(project, source.root, "--from", "json")
    assert "--from markdown" in refusal(project, source.root, "--from", "vault")


def test_a_page_called_memory_does_not_make_a_vault_claude_codes(project, source):
    page = "---\ntype: user\n---\nSee [[Memory]].\n"
    source.write("Memory.md", "Heaps and stacks.\n")
    source.write("Ada.md", page)
    imported(project, source.root, "markdown")
    assert project.read(f"{NOTES}/Ada.md") == page


def test_a_cursor_rule_among_pages_does_not_hide_them(project, source):
    source.write("api.mdc", "Use zod.")
    source.write("empty.mdc", "\n")
    assert [step["text"] for step in project.json("import", source.root)["plan"]] == ["api"]
    source.write("ops/queue.md", "We use one.")
    assert "such as ops/queue.md" in refusal(project, source.root)
    for form in ("cursor", "markdown"):
        project.run("import", source.root, "--from", form, "--yes")
    assert set(notes(project)) == {"api", "queue"}


def test_a_name_that_the_locale_cannot_spell_is_imported(project, source):
    path = export(source, notes=[NOTE | {"name": "café.md"}])
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert project.spawn("import", path, "--yes", env=ascii_only).returncode == 0
    assert project.exists(f"{NOTES}/café.md")
