"""Rule files of every kind, and nodes under `.claude/rules/`, are nodes like any other."""

import pytest

from tests.hooks.real import run_claude, run_codex
from tests.hooks.support import bash, fire, read

RULE = "Never use floats for money"
OTHER = "Prices are kept in cents"
PYPROJECT = '[project]\nname = "shop"\n'
PAY, APART = "src/shop/pay", ".claude/rules/src--shop--pay.md"


@pytest.fixture
def shop(project):
    project.write("pyproject.toml", PYPROJECT)
    for _ in range(3):
        project.change(f"{PAY}/card.py")
    return project


def sed(project, path, **fields):
    project.write(path, "")
    return bash(project, f"sed -i s/a/b/ {path}", **fields)


def test_a_node_apart_is_its_modules_node(shop):
    shop.run("install")
    for text in (RULE, OTHER):
        shop.run("remember", text, "--in", PAY)
    node = shop.json("read", f"{PAY}/card.py")
    assert (node["path"], node["module"]) == (APART, PAY)
    assert RULE in node["text"] and OTHER in node["text"]
    status = shop.json("status")
    assert (status["nodes"], status["blind_spots"]) == (1, [])
    hits = shop.json("query", "floats money", "--path", f"{PAY}/card.py")["hits"]
    assert hits[0]["path"] == APART
    assert f"`{APART}`: 1 prohibition" in shop.read(".claude/rules/knowledge-index.md")
    assert shop.json("lint", PAY)["files"] == 1
    assert RULE not in read(shop, f"{PAY}/card.py")
    for host in ("claude", "codex"):
        told = sed(shop, f"{PAY}/card.py", host=host, session_id=host)
        assert RULE in told and OTHER in told


def test_the_real_hosts_get_it_for_its_own_folder_alone(project, claude, codex, home):
    project.write("package.json", '{"name": "p", "files": ["lib"]}')
    project.change("lib/a.js", "test/lib/b.js")
    project.run("install")
    project.run("remember", RULE, "--in", "lib")
    paths = [str(project.root / path) for path in ("test/lib/b.js", "lib/a.js")]
    turns = [claude.call("Read", file_path=path) for path in paths]
    assert run_claude(claude, home, project.root, turns).reached(RULE) == [2]
    assert RULE in run_codex(codex, home, project, [codex.shell("cat lib/a.js")]).model_text()


def test_a_rule_is_delivered_though_git_ignores_its_node(shop):
    shop.commit("Ignore", {".gitignore": ".claude/\n"})
    assert f"git add -f {APART}" in shop.run("remember", RULE, "--in", PAY).output
    assert RULE in sed(shop, f"{PAY}/card.py")


@pytest.mark.parametrize(
    ("node", "front"),
    [
        ("api/AGENTS.override.md", ""),
        ("api/CLAUDE.local.md", ""),
        ("api/GEMINI.md", ""),
        ("api/.claude/CLAUDE.md", ""),
        ("api/.claude/rules/money.md", ""),
        ("api/.claude/rules/money.md", "---\npaths: v1/*.py\n---\n"),
        (".cursor/rules/money.mdc", "---\nglobs: api/**/*.py,x/*\nalwaysApply: false\n---\n"),
        (".github/instructions/money.instructions.md", '---\napplyTo: "api/**"\n---\n'),
    ],
)
def test_every_kind_of_rule_file_is_delivered_and_searched(project, node, front):
    project.commit("Start", {".gitignore": "CLAUDE.local.md\n", node: f"{front}- {RULE}\n"})
    assert project.json("query", "floats money")["hits"][0]["path"] == node
    for host in ("claude", "codex"):
        assert RULE not in sed(project, "web/v1/a.py", host=host, session_id=host)
        assert RULE in sed(project, "api/v1/a.py", host=host, session_id=host)


def test_a_copy_for_another_host_is_not_told_again(project):
    project.change("api/a.py")
    project.commit("Guides", {f"api/{name}.md": f"- {RULE}\n" for name in ("CLAUDE", "GEMINI")})
    project.run("refresh")
    assert read(project, "api/a.py") == ""


def test_local_text_enters_no_tracked_file(project):
    project.write("CLAUDE.local.md", f"- Never tell Sam\n- {RULE}\n")
    project.run("withdraw", project.json("why", ".")["entries"][0]["id"], "--reason", "No")
    assert "Sam" not in next(project.root.glob(".knowledge/withdrawn/*")).read_text()
    assert project.json("remember", RULE)["path"] == "CLAUDE.md"


@pytest.mark.parametrize(
    ("paths", "matching", "others"),
    [
        ("\n  - src/ui/**/*.tsx", "src/ui/a.tsx", ["src/ui/a.css", "src/a.tsx"]),
        (' "src/{cart,tax}/**"', "src/tax/x/a.py", ["src/ui/a.py", "src/a.py"]),
        (" ['*.{ts,tsx}', \"x/**\"]", "a/b/c.tsx", ["a/b/c.js"]),
        (" src/a.py, src/b.py # two", "src/b.py", ["src/c.py"]),
        ('\n- "src/**"\n- "!src/*.md"', "src/a.py", ["src/a.md"]),
    ],
)
def test_globs_are_matched_file_by_file(project, paths, matching, others):
    project.commit("Start", {".claude/rules/x.md": f"---\npaths:{paths}\n---\n- {RULE}\n- {OTHER}"})
    project.run("refresh")
    assert [sed(project, other) for other in others] == [""] * len(others)
    told = sed(project, matching)
    assert RULE in told and OTHER in told
    assert sed(project, matching) == ""
    assert read(project, matching, session_id="loads it by itself") == ""


def test_a_rule_past_what_codex_loads_reaches_it(project, codex, home):
    project.commit("Guide", {"AGENTS.md": "- Never be early\n\n" + "Some words.\n\n" * 3000})
    project.change("api/a.py")
    project.run("install")
    project.run("remember", OTHER)
    told = fire(project, "SessionStart", "codex") + sed(project, "api/a.py", host="codex")
    assert OTHER in told and "early" not in told
    assert OTHER in run_codex(codex, home, project, []).model_text()


def test_a_rule_beside_a_generated_guide_is_told_once(project):
    project.commit("Guide", {"AGENTS.md": "<!-- Generated by Ruler -->\n"})
    project.run("install")
    project.run("remember", OTHER)
    assert project.read("AGENTS.md") == "<!-- Generated by Ruler -->\n"
    assert OTHER in fire(project, "SessionStart", "codex")
    assert OTHER not in fire(project, "SessionStart", session_id="claude loads it")


def test_lint_names_nodes_in_harms_way_and_relocate_moves_them(shop, monkeypatch):
    guide = "# Pay\n\nSee @notes.md and [the card](card.py), not `[a](b)`.\n"
    meant = {"src/shop/templates/app/AGENTS.md": "Hi\n", "docs/agents.md": "# Agents\n"}
    files = {f"{PAY}/AGENTS.md": guide, f"{PAY}/CLAUDE.md": "@AGENTS.md\n", f"{PAY}/notes.md": ""}
    shop.commit("Guides", {**files, **meant, "src/shop/AGENTS.md": "Be brief.\n"})
    (shop.root / "src/shop/CLAUDE.md").symlink_to("AGENTS.md")
    rule = shop.json("remember", RULE, "--in", PAY)
    shop.commit("Rule")
    linted = shop.json("lint", status=1)
    assert [(f["path"], f["kind"]) for f in linted["findings"]] == [(rule["path"], "misplaced")]
    assert "src/shop/AGENTS.md" in linted["notices"][0]

    assert len(shop.json("relocate", "--dry-run")["moved"]) == 4
    assert shop.git("status", "--porcelain") == ""
    shop.run("relocate")
    assert not any(map(shop.exists, (rule["path"], f"{PAY}/CLAUDE.md", "src/shop/CLAUDE.md")))
    assert all(map(shop.exists, meant)) and not shop.exists(".gitattributes")
    moved = f"See @../../{PAY}/notes.md and [the card](../../{PAY}/card.py), not `[a](b)`."
    assert moved in shop.read(APART)
    assert shop.read(".claude/rules/src--shop.md").count("Be brief.") == 1
    assert shop.json("read", rule["id"])["module"] == PAY
    assert shop.json("lint")["notices"] == []
    assert shop.json("remember", OTHER, "--in", PAY)["path"] == APART


def test_relocate_takes_only_our_rules_out_of_a_generated_guide(project):
    project.run("remember", RULE)
    project.write("CLAUDE.md", f"<!-- DO NOT EDIT -->\nTheirs.\n\n{project.read('CLAUDE.md')}")
    project.run("relocate")
    assert "Theirs." in project.read("CLAUDE.md") and RULE not in project.read("CLAUDE.md")
    assert RULE in project.read(".claude/rules/project-wide.md")


@pytest.mark.parametrize("page", ["docs/agents.md", "site/docs/ja/Claude.md"])
def test_a_page_with_the_name_of_a_guide_is_a_document_and_no_node(shop, page):
    text = "# Agents\n\nNever share one agent between two runners.\n"
    shop.commit("Add a page", {page: text})
    folder = page.rpartition("/")[0]
    assert shop.json("status")["nodes"] == 0
    assert "runners" not in read(shop, f"{folder}/index.md")
    hits = shop.json("query", "share an agent between runners", "--kind", "doc")["hits"]
    assert [hit["path"] for hit in hits] == [page]
    assert shop.json("remember", RULE, "--in", folder)["path"].startswith(".claude/rules/")
    assert shop.read(page) == text and shop.json("read", folder)["path"] != page


def test_a_page_that_was_given_a_rule_stays_a_node(shop):
    shop.commit(
        "Add a page", {"docs/agents.md": f"- {RULE} (stated)\n<!-- kg id=docs-1a2b3c -->\n"}
    )
    assert [rule["id"] for rule in shop.json("enforce")["rules"]] == ["docs-1a2b3c"]
