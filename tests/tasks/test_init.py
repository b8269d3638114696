import pytest

from tests.sandbox import Sandbox
from tests.tasks.support import reverted, texts, together

PAIR = ("src/auth/token.py", "src/api/views.py")


def test_steady_companions_become_rules_that_cite_a_commit(project):
    commits = together(project, *PAIR)
    report = project.json("init")
    assert report["nodes"] == ["src/api/CLAUDE.md", "src/auth/CLAUDE.md"]
    rule = f"- When changing `token.py`, check `src/api/views.py` too ({commits[-1]})\n"
    assert f"## When Changing\n\n{rule}" in project.read("src/auth/CLAUDE.md")


def test_neighbours_that_follow_each_other_share_one_rule(project):
    together(project, "io/stdout.rs", "io/stderr.rs")
    assert texts(project) == {"When changing one of `stderr.rs` and `stdout.rs`, check the other"}


def test_modules_that_go_together_through_different_files_get_a_rule(project):
    for number in range(4):
        project.change(f"db/table{number}.sql", f"models/model{number}.py")
    assert "When changing `db/`, check `models/` too" in texts(project)


def test_a_folder_too_large_to_check_is_no_companion(project):
    for number in range(5):
        project.change(f"db/table{number}.sql", *(f"models/{n}{number}.py" for n in "abc"))
    assert texts(project) == {"When changing `models/`, check `db/` too"}


@pytest.mark.parametrize(
    "paths",
    [
        ("web/app.js", "web/package-lock.json"),
        ("src/app.py", "CHANGELOG.md"),
        ("api/user.proto", "gen/user.pb.go"),
        ("src/user.py", "tests/test_user.py"),
        ("a/package.json", "b/package.json"),
        ("src/pool.rs", "src/mod.rs"),
        ("app/res/layout/a.xml", "app/res/values/b.xml"),
        ("web/static/a.js", "web/templates/b.html"),
        ("docs/a.md", ".github/workflows/b.yml"),
        ("vendor/a/a.go", "node_modules/b/b.js"),
    ],
)
def test_noise_gets_no_node(project, paths):
    together(project, *paths)
    assert project.json("init")["nodes"] == []


def test_releases_and_bots_are_no_evidence(project):
    together(project, *PAIR, message="chore(deps): update everything")
    together(project, *PAIR, author="renovate[bot]")
    assert texts(project) == set()


def test_chance_and_reading_are_no_evidence(project):
    together(project, *PAIR)
    together(project, PAIR[0], times=2)
    together(project, PAIR[1], times=2)
    project.write(".knowledge-graph/graph-events.jsonl", '{"e":"r","p":"lib/a.py","t":1}\n' * 50)
    assert texts(project) == set()


@pytest.mark.parametrize("hollowed", [PAIR[:1], PAIR[1:], PAIR])
def test_a_file_left_as_a_shim_has_no_companions(project, hollowed):
    together(project, *PAIR, times=9)
    project.commit("Load them lazily", dict.fromkeys(hollowed, "import plugins\n"))
    assert texts(project) == set()


def test_a_file_that_was_only_trimmed_keeps_its_companions(project):
    together(project, *PAIR, times=9)
    project.commit("Drop the oldest", {PAIR[0]: project.read(PAIR[0]).split("\n", 4)[-1]})
    assert len(texts(project)) == 2


def test_users_can_exclude_folders(project):
    together(project, *PAIR)
    project.write(".knowledge/config.yaml", "exclude: [src/api]\n")
    assert texts(project) == set()


def test_a_dry_run_shows_the_diff_and_writes_nothing(project):
    together(project, *PAIR)
    assert "+- When changing `token.py`" in project.run("init", "--dry-run").output
    assert project.git("status", "--porcelain") == ""


def test_hand_written_text_is_kept_and_not_repeated(project):
    together(project, *PAIR)
    mine = project.write("src/auth/CLAUDE.md", "# Auth\r\nTabs,  please.")
    said = project.write("src/api/AGENTS.md", "Keep `views.py` in step with `token.py`.\n")
    project.run("init")
    assert project.read("src/auth/CLAUDE.md").startswith(f"{mine}\r\n")
    assert project.read("src/api/AGENTS.md") == said


def test_a_rerun_adds_nothing_even_past_the_limit_and_clones_agree(project, tmp_path):
    for number in range(9):
        together(project, f"a{number}/x.py", f"b{number}/y.py")
    other = project.clone(tmp_path / "elsewhere")
    other.git("config", "user.name", "someone else")
    written = project.json("init")
    assert len(written["nodes"]) == 15
    assert other.json("init")["diff"] == written["diff"]
    project.commit("Add rules")
    project.run("init")
    assert project.git("status", "--porcelain") == ""
    assert len(project.json("init", "--limit", 20)["nodes"]) == 3


@pytest.mark.parametrize("committed", [False, True])
def test_a_rule_deleted_by_hand_stays_deleted(project, tmp_path, committed):
    together(project, *PAIR)
    project.run("init")
    if committed:
        project.commit("Add rules")
    (project.root / "src/auth/CLAUDE.md").unlink()
    project.commit("Not that one")
    checkout = project.clone(tmp_path / "teammate") if committed else project
    assert "Left out 1 rule that someone deleted" in checkout.run("init").output
    assert checkout.git("status", "--porcelain") == ""


@pytest.mark.parametrize("branch_first", [True, False])
def test_a_rule_that_only_another_branch_has_is_not_deleted(project, branch_first):
    together(project, *PAIR)
    steps = [lambda: project.git("checkout", "-qb", "rules"), lambda: project.run("init")]
    for step in steps if branch_first else steps[::-1]:
        step()
    project.commit("Add rules")
    project.git("checkout", "-q", "main")
    assert len(texts(project)) == 2


def test_nor_is_one_in_another_worktree_or_on_a_branch_that_is_gone(project, tmp_path):
    together(project, *PAIR)
    other = project.worktree(tmp_path / "other")
    assert len(texts(other)) == len(texts(project, "--dry-run")) == 2
    other.commit("Add rules")
    project.git("worktree", "remove", "--force", str(other.root))
    project.git("branch", "-D", "other")
    assert len(texts(project)) == 2


def test_a_rule_deleted_before_a_branch_began_stays_deleted_there(project):
    together(project, *PAIR)
    project.run("init")
    (project.root / "src/auth/CLAUDE.md").unlink()
    project.git("checkout", "-qb", "next")
    assert texts(project) == set()


def test_a_broken_node_stops_no_other(project):
    together(project, *PAIR)
    project.write("src/auth/CLAUDE.md", "```\nunclosed\n")
    report = project.json("init")
    assert report["nodes"] == ["src/api/CLAUDE.md"]
    assert "src/auth/CLAUDE.md ends inside a code block" in report["skipped"][0]


def test_no_git_no_commit_and_a_shallow_clone_have_less_to_say(project, tmp_path):
    plain = Sandbox(tmp_path / "plain", git=False)
    assert texts(plain, "--project", plain.root) == texts(project) == set()
    reverted(project)
    assert texts(project.clone(tmp_path / "shallow", "--depth=1")) == set()


def test_a_rule_names_other_files_without_importing_them(project):
    together(project, "@app/$(x) it's/a.ts", "@lib/模块/b.ts")
    assert "When changing `a.ts`, check `@lib/模块/b.ts` too" in texts(project)


def test_a_tracked_folder_that_is_ignored_gets_no_node(project):
    together(project, "out/a.js", "src/b.js")
    project.write(".gitignore", "out/\n")
    assert project.json("init")["nodes"] == ["src/CLAUDE.md"]


def test_a_team_that_ignores_claude_md_gets_nodes_that_git_sees(project):
    project.write(".gitignore", "CLAUDE.md\n")
    together(project, *PAIR)
    assert project.json("init")["nodes"] == ["src/api/AGENTS.md", "src/auth/AGENTS.md"]
    assert "src/auth/AGENTS.md" in project.git("status", "--porcelain")


def test_nodes_that_git_cannot_see_are_named(project):
    project.write(".gitignore", "CLAUDE.md\nAGENTS.md\n")
    together(project, *PAIR)
    assert "git ignores src/api/CLAUDE.md" in project.run("install", "--init").stdout


@pytest.mark.parametrize(
    ("module", "title"),
    [
        ("src/auth", "auth"),
        ("packages/cli/src", "cli/src"),
        ("src/lib", "src/lib"),
        ("job_queue", "job_queue"),
        ("__tests__", "`__tests__`"),
    ],
)
def test_a_new_node_has_a_title_that_tells_it_apart(project, module, title):
    project.change(f"{module}/cookies.py")
    rule = project.json("remember", "Never log a token", "--in", module)
    assert project.read(rule["path"]).startswith(f"# {title}\n")
    assert project.json("query", "cookies")["hits"][0]["excerpt"] == "Never log a token"
    project.run("withdraw", rule["id"], "--reason", "Obvious")
    assert not project.exists(rule["path"])


def test_evidence_says_nothing_twice(project):
    together(project, "auth/a.py", "auth/b.py", message="Fix the login\n\nFix the login")
    report = project.json("evidence", "auth")
    assert len(report["companions"]) == 1 and report["fixes"][0]["reason"] == ""
