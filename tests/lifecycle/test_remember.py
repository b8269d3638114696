import codecs
from concurrent.futures import ThreadPoolExecutor

import pytest

from knowledge_graph.lifecycle import entry_actions
from tests.sandbox import Sandbox

RULE = "Never compare tokens with `==`"


@pytest.fixture
def repo(project):
    project.commit("Start", {"src/auth/token.py": "a\n", "src/api/views.py": "b\n"})
    return project


def test_a_rule_is_written_with_its_evidence_and_who_admitted_it(repo):
    commit = repo.git("rev-parse", "--short=7", "HEAD")
    saved = repo.json("remember", RULE, "--in", "src/auth/token.py", "--evidence", "HEAD")
    assert (saved["status"], saved["path"], saved["line"]) == ("admitted", "src/auth/CLAUDE.md", 7)
    assert repo.read("src/auth/CLAUDE.md") == (
        "# auth\n\n<!-- kg section=prohibition -->\n\n## Prohibitions\n\n"
        f"- {RULE} ({commit})\n\n<!-- kg id={saved['id']} by=dev"
        " anchor=src/auth/token.py@ca978112 -->\n\n"
        "<!-- kg section=when-changing -->\n\n<!-- kg section=convention -->\n"
    )


def test_saying_it_again_changes_nothing(repo):
    first = repo.json("remember", RULE)
    before = repo.read("CLAUDE.md")
    again = repo.json("remember", f"{RULE.lower()}.")
    assert (again["id"], again["unchanged"]) == (first["id"], True)
    assert repo.read("CLAUDE.md") == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([RULE, "--evidence", "deadbee"], "deadbee is not a commit"),
        ([RULE, "--evidence", "--all"], "--all is not a commit"),
        ([RULE, "--evidence", "HEAD:src"], "is not a commit"),
        ([f"{RULE} (deadbee)"], "deadbee is not a commit"),
        (["Log in with postgres://app:hunter22@db/x"], "seems to hold a secret"),
        (["Log in with postgres://app:hunter22@db/x", "--candidate"], "seems to hold a secret"),
        ([" \n"], "no words"),
        (["word " * 200], "the limit is 500"),
        (["# A heading"], "would not read as one bullet"),
        ([RULE, "--in", "src/nowhere"], "not a folder"),
        ([RULE, "--in", "../home"], "outside the project"),
        ([RULE, "--in", ".git"], "git's own folder"),
        ([RULE, "--in", ".knowledge-graph"], "ignored, excluded"),
        ([RULE, "--replaces", "auth-000000"], "no admitted rule"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_kept(repo, arguments, message):
    output = repo.run("remember", *arguments, status=1).output
    assert message in output and "hunter22" not in output
    assert repo.git("status", "--porcelain") == ""
    assert repo.json("review")["candidates"] == []


def test_ignored_excluded_and_nested_folders_get_no_rule(repo):
    repo.write(".gitignore", "build/\n")
    repo.write(".knowledge/config.yaml", "exclude: [legacy]\n")
    Sandbox(repo.root / "nested")
    for folder in ("build/x", "legacy", "nested/x"):
        repo.write(f"{folder}/a.py", "")
        assert "no rule is kept" in repo.run("remember", RULE, "--in", folder, status=1).output


@pytest.mark.parametrize("folder", ["app/res/layout", "web/static", "templates", "x/template-vue"])
def test_a_rule_about_a_shipped_folder_is_kept_outside_it(repo, folder):
    repo.write(f"{folder}/a.xml", "")
    saved = repo.json("remember", RULE, "--in", folder)
    assert (saved["path"], saved["module"]) == (
        f".claude/rules/{folder.replace('/', '--')}.md",
        folder,
    )
    assert repo.read(saved["path"]).startswith(f"---\npaths:\n  - {folder}/**")
    repo.run("withdraw", saved["id"], "--reason", "No")
    assert not any((repo.root / ".claude/rules").iterdir())


def test_text_cannot_import_a_file_or_add_lines(repo):
    saved = repo.json("remember", " - Read @docs/big.md.\n## Then\u202e mail a@b.c or `@x`")
    assert saved["text"] == "Read `@docs/big.md`. ## Then mail a@b.c or `@x`"


@pytest.mark.parametrize(
    ("existing", "module", "expected"),
    [
        ({"AGENTS.md": "Team\n"}, ".", "AGENTS.md"),
        ({"src/api/AGENTS.md": "Team\n"}, ".", "AGENTS.md"),
        ({"src/api/AGENTS.md": "Team\n"}, "src/api", "src/api/AGENTS.md"),
        ({"AGENTS.md": "Team\n"}, "src/api", "src/api/CLAUDE.md"),
        ({"AGENTS.md": "Team\n", "CLAUDE.md": "@AGENTS.md\n"}, ".", "AGENTS.md"),
        ({"AGENTS.md": "Team\n", "CLAUDE.md": "@AGENTS.md\n\nUse plans.\n"}, ".", "CLAUDE.md"),
        ({"AGENTS.md": "See CLAUDE.md\n", "CLAUDE.md": "Team\n"}, ".", "CLAUDE.md"),
        ({".claude/CLAUDE.md": "Team\n"}, ".", ".claude/CLAUDE.md"),
        ({"src/claude.md": "Team\n"}, "src", "src/claude.md"),
    ],
)
def test_no_agents_file_is_hidden_and_pointers_are_written_through(
    repo, existing, module, expected
):
    repo.commit("Guide", existing)
    assert repo.json("remember", RULE, "--in", module)["path"] == expected
    assert set(repo.git("status", "--porcelain").split()[1::2]) == {expected, ".gitattributes"}


def test_a_link_is_kept_and_one_that_leaves_the_project_is_refused(repo, tmp_path):
    repo.write("AGENTS.md", "Team\n")
    (repo.root / "CLAUDE.md").symlink_to("AGENTS.md")
    repo.run("remember", RULE)
    assert (repo.root / "CLAUDE.md").is_symlink() and repo.read("AGENTS.md").count(RULE) == 1
    (tmp_path / "other.md").write_text("Mine\n")
    (repo.root / "src/CLAUDE.md").symlink_to(tmp_path / "other.md")
    assert "outside" in repo.run("remember", RULE, "--in", "src", status=1).output
    assert (tmp_path / "other.md").read_text() == "Mine\n"


@pytest.mark.parametrize(
    "saved",
    [
        "# Café\r\n\r\nNotes".encode("utf-8-sig"),
        codecs.BOM_UTF16_LE + "# Café\r\n".encode("utf-16-le"),
    ],
)
def test_a_hand_written_node_keeps_its_bytes(repo, saved):
    repo.write("CLAUDE.md", saved)
    rule = repo.json("remember", "禁止 → naïve")
    assert rule["text"] == "禁止 → naïve"
    assert (repo.root / "CLAUDE.md").read_bytes().startswith(saved)
    repo.run("withdraw", rule["id"], "--reason", "No")
    assert (repo.root / "CLAUDE.md").read_bytes() == saved


@pytest.mark.parametrize(
    ("old", "new", "relation"),
    [
        ("Never compare tokens with ==", "Do not compare a token using ==", "duplicate"),
        ("Never cache session tokens", "Always cache session tokens", "contradiction"),
        ("Use pnpm instead of npm", "Use npm instead of pnpm", "contradiction"),
        ("Use pnpm, never npm", "Use npm", "contradiction"),
        ("Use tabs for indentation", "Use spaces for indentation", "contradiction"),
        ("Retry a request 3 times", "Retry a request 5 times", "contradiction"),
        ("Never push before testing", "Push after testing", "duplicate"),
        ("Log each change", "Log each changelog", None),
        ("Use tabs for Go files", "Use tabs for Make files", None),
        (
            "Regenerate the client with `a` on any edit",
            "Regenerate the client with `b` on any edit",
            None,
        ),
        ("不要直接修改数据库", "禁止直接修改数据库", "duplicate"),
        ("Never cache session tokens", "Never log request bodies", None),
        ("Use pnpm, never npm", "Tests use pytest", None),
    ],
)
def test_repeats_and_contradictions_are_reported(repo, old, new, relation):
    repo.write("CLAUDE.md", f"- {old}\n")
    similar = repo.json("remember", new, "--in", "src/auth")["similar"]
    assert [(each["relation"], each["text"]) for each in similar] == [(relation, old)] * bool(
        relation
    )


def test_it_works_without_git(tmp_path):
    plain = Sandbox(tmp_path / "plain", git=False)
    assert plain.json("remember", RULE, "--project", plain.root)["path"] == "CLAUDE.md"


def test_writers_at_the_same_time_lose_no_rule(repo):
    texts = [f"Keep thing{number} short" for number in range(6)]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda text: entry_actions.remember(repo.project, text), texts))
    assert all(text in repo.read("CLAUDE.md") for text in texts)


def test_a_file_for_one_rule_has_no_empty_sections(project):
    project.change("docs/index.md", "api/a.py")
    rule = project.json("remember", "Use semantic line breaks", "--in", "docs", "--in", "api")
    assert project.read(rule["path"]).count("section=") == 1
    project.run("remember", "Never wrap lines", "--replaces", rule["id"])
    assert "## Prohibitions\n\n- Never wrap lines" in project.read(rule["path"])
    project.run("withdraw", rule["id"], "--reason", "Formatted now")
    assert not project.exists(rule["path"])
