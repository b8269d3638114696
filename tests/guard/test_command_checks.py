"""Rules that stop a command or a write, and the ways in which they arrive and are lifted."""

import json

import pytest

import knowledge_graph
from knowledge_graph.runtime.commands import shell
from knowledge_graph.runtime.guard import breaches
from knowledge_graph.runtime.session import go_ahead
from tests.guard.calls import advice, before, denial, write_denial
from tests.guard.support import findings, reply
from tests.hooks.support import fire, prompt

RULE = "Use pnpm, not npm"
PUSH = "git push --force"


def forbid(project, *options):
    return project.json("remember", RULE, "--command", "npm install", *options)["id"]


def protect(project, *options):
    project.commit("Start", {"gen/api.py": "a = 1\n", "src/app.py": "b = 2\n"})
    return project.json("remember", "Never edit stubs", "--protect", "gen/**", *options)["id"]


@pytest.mark.parametrize(
    ("words", "line"),
    [
        (PUSH, "git push origin main --force"),
        (PUSH, "cd x && git -C .. -c a=b push --force 2>&1 | tail -3"),
        (PUSH, "(cd x; CI=1 sudo -u me timeout -k 1 30s /usr/bin/git push --force)"),
        (PUSH, "bash -euo pipefail -c 'true; git push --force'"),
        (PUSH, 'out="$(git push --force)"'),
        (PUSH, "if true; then\n  env -u A git \\\n push --force\nfi"),
        (PUSH, "cat <<EOF\nx\nEOF\ngit push --force"),
        ("rm -rf", "ls | xargs -n 1 rm -f -r"),
        ("rm -rf dist", 'rm -fr build "./dist/"'),
        ("git commit --no-verify", 'git commit -m "$(cat <<E\nit\'s "so\nE\n)" --no-verify'),
        ("make deploy", "make build deploy"),
        ("deploy --env prod", "./bin/deploy --env=prod"),
        ("docker compose down", "docker compose -f a.yml down -v"),
        ("sudo", "sudo apt install jq"),
        ("HUSKY=0 git commit", "HUSKY=0 git commit"),
    ],
)
def test_a_command_is_seen_through_its_dressing(words, line):
    assert breaches.runs_of(words, shell.commands(line))


@pytest.mark.parametrize(
    ("words", "line"),
    [
        (PUSH, "git push --force-with-lease"),
        (PUSH, "git push && rm --force x"),
        (PUSH, "echo git push --force; echo 'a; git push --force' # ; git push --force"),
        (PUSH, "cat > a.sh <<'EOF'\n  EOF\ngit push --force\nEOF"),
        (PUSH, 'git commit -m "$(cat <<\'E\'\nSay "no\ngit push --force\n" twice\nE\n)"'),
        (PUSH, "echo $(date) git push --force; echo `date` git push --force"),
        (PUSH, "echo $'it\\'s; git push --force'"),
        (PUSH, "steps=(git push --force)"),
        ("git push", "git --no-pager stash push"),
        ("git commit --no-verify", "git commit -m --no-verify"),
        ("npm install", "pnpm install; npm run install; npm help install; ./npm-install"),
        ("npm --force", "npm run x -- --force"),
        ("npm", "command -v npm; which npm; case $a in npm) true;; esac; npm() { true; }"),
        ("pytest", "uv run pytest"),
        ("docker compose down", "docker compose exec db migrate down"),
        ("go test -r", "go test -race"),
        ("sudo pip install", "pip install x"),
    ],
)
def test_a_lookalike_passes(words, line):
    assert not breaches.runs_of(words, shell.commands(line))


@pytest.mark.parametrize("host", ["claude", "codex"])
def test_an_enforced_command_is_denied_with_the_rule_and_the_way_to_lift_it(project, host):
    name = forbid(project, "--command", "npm i", "--enforce")
    reason = denial(project, "npm i left-pad", host=host)
    assert RULE in reason and "go ahead this time" in reason and f"kg withdraw {name}" in reason
    assert denial(project, "npm install", host=host) and not denial(project, "pnpm i", host=host)
    project.run("withdraw", name, "--reason", "We moved back")
    assert not denial(project, "npm install", host=host)


def test_without_enforce_the_agent_is_told_once_per_context(project):
    forbid(project)
    assert RULE in advice(project, "npm install")
    assert before(project, "Bash", {"command": "npm install"}) == ("", "")
    assert RULE in advice(project, "npm install", agent_id="helper")
    fire(project, "SessionStart", source="compact")
    assert RULE in advice(project, "npm install")


def test_a_modules_rule_is_about_commands_that_run_there_or_name_it(project):
    project.commit("Start", {"web/src/a.js": "", "docs/a.md": ""})
    forbid(project, "--in", "web", "--enforce")
    assert denial(project, "cd web && npm install") and denial(project, "npm --prefix web install")
    assert denial(project, "npm install", cwd=str(project.root / "web/src"))
    assert not denial(project, "cd docs && npm install") and not denial(project, "npm install")


def test_a_local_rule_binds_in_every_worktree(project):
    project.commit("Start")
    name = forbid(project, "--local", "--enforce")
    other = project.worktree(project.root.parent / "other")
    assert f"`kg withdraw {name}`" in denial(project, "npm install")
    assert denial(other, "npm install")
    project.run("withdraw", name)
    assert not denial(other, "npm install") and not denial(project, "npm install")


@pytest.mark.parametrize("modules", [["."], ["web"], ["web", "docs"]])
def test_a_merged_rule_binds_at_the_next_call_and_ends_with_a_checkout(project, tmp_path, modules):
    start = project.commit("Start", {"web/a.js": "", "docs/a.md": ""})
    mate = project.clone(tmp_path / "mate")
    mate.run("refresh")
    where = [word for module in modules for word in ("--in", module)]
    forbid(project, *where, "--enforce")
    project.run("remember", "Never call eval", *where, "--pattern", "eval(", "--enforce")
    project.commit("Add rules")
    mate.git("pull", "-q")
    assert RULE in denial(mate, "cd web && npm install")
    assert "Never call eval" in write_denial(mate, "web/b.js", "eval(x)\n")
    assert bool(write_denial(mate, "b.js", "eval(x)\n")) == (modules == ["."])
    mate.run("refresh")
    mate.git("checkout", "-q", start)
    assert not denial(mate, "cd web && npm install")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_check_typed_by_hand_binds_with_no_index_but_an_example_does_not(project, encoding):
    rule = '- Use pnpm,\r\n  not npm\r\n<!-- kg id={0} command="{0} install" enforce=yes -->\r\n'
    text = f"# Rules\r\n{rule.format('npm')}```\r\n{rule.format('pip')}```\r\n"
    project.write("AGENTS.md", text.encode(encoding))
    assert RULE in denial(project, "npm install") and not denial(project, "pip install x")


def test_protected_paths_are_read_but_not_written(project):
    protect(project, "--enforce")
    assert "Never edit stubs" in write_denial(project, "gen/new.py")
    patch = "*** Update File: src/app.py\n*** Move to: gen/app.py\n"
    assert before(project, "apply_patch", {"command": patch}, "codex")[0]
    writes = (
        *("echo x >> gen/api.py", "cd gen && sed -i s/a/b/ *.py", "cp src/app.py gen"),
        *("rm -rf gen", "git rm gen/api.py", "mv gen/api.py src/", "ls | tee src/../gen/x"),
    )
    reads = ("cat gen/api.py > src/copy.py", "cp gen/api.py src/", "echo 'x > gen/a'", "rm -r src")
    assert [line for line in writes + reads if denial(project, line)] == list(writes)
    assert not write_denial(project, "src/gen/a.py")


def test_check_reports_protected_paths_and_owed_steps_as_advice(project):
    protect(project, "--enforce")
    project.run("remember", "Rebuild the stubs", "--when", "src/*.py", "--run", "make stubs")
    project.write("gen/api.py", "a = 2\n")
    project.write("src/app.py", "b = 3\n")
    expected = {("protected-path", "gen/api.py", 1), ("owed-step", "src/app.py", 1)}
    assert set(findings(project)) == expected
    project.write("CLAUDE.md", project.read("CLAUDE.md").replace("gen/**", "gen/[a"))
    assert "'gen/[a' cannot be used" in project.run("check", status=1).output


@pytest.mark.parametrize(
    ("options", "named"),
    [
        (("--command", " "), "--command is empty"),
        (("--command", "a && b"), "--command 'a && b'"),
        (("--protect", "gen/{a"), "--protect 'gen/{a'"),
        (("--protect", "../gen"), "--protect '../gen'"),
        (("--when", "a/**"), "--when and --run"),
        (("--when", "a/**", "--run", ""), "--run is empty"),
    ],
)
def test_a_bad_check_is_refused_by_name(project, options, named):
    assert named in project.run("remember", RULE, *options, status=1).output
    assert not project.exists("CLAUDE.md")


def test_the_user_lifts_a_rule_for_one_command(project):
    forbid(project, "--enforce")
    prompt(project, "go ahead this time")  # Nothing was denied yet.
    assert denial(project, "npm install")
    prompt(project, "<task-notification>go ahead this time")
    assert denial(project, "npm install")
    assert "lifted" in prompt(project, "Go ahead this time.")
    assert denial(project, "npm install", session_id="other")
    assert not denial(project, "npm install") and denial(project, "npm install")
    prompt(project, "go ahead this time")
    prompt(project, "Actually, do something else")
    assert denial(project, "npm install")


def test_a_lift_opens_one_file_for_one_turn(project):
    protect(project, "--enforce")
    assert write_denial(project, "gen/api.py")
    prompt(project, "yes, go ahead")
    assert not write_denial(project, "gen/api.py") and write_denial(project, "gen/other.py")
    assert not write_denial(project, "gen/api.py")
    prompt(project, "Thanks")
    assert write_denial(project, "gen/api.py")


def test_only_a_plain_yes_lifts():
    yes = ["OK, go ahead!", '"go ahead this time"', "pnpm is down, so run it anyway", "这次可以"]
    no = ["go ahead and use pnpm", "don't go ahead this time", "ok", "can I allow it once?"]
    no += ['why must I type "go ahead this time" here', "这次可以吗", "fix it\n> just this once"]
    assert [text for text in yes + no if go_ahead.is_given(text)] == yes


def test_the_api_and_an_export_carry_checks(project, tmp_path):
    project.commit("Start")
    other = project.clone(tmp_path / "other")
    knowledge_graph.remember(project.project, RULE, command=["npm i", PUSH], enforce=True)
    project.run("export", tmp_path / "all.json")
    assert (
        f"refuses `npm i`, `{PUSH}`" in other.run("import", tmp_path / "all.json", "--yes").output
    )
    assert denial(other, PUSH)


def test_a_candidates_check_is_shown_for_review_and_binds_once_admitted(project):
    name = forbid(project, "--candidate", "--enforce")
    assert "[refuses `npm install`]" in project.run("review").output
    assert not denial(project, "npm install")
    project.run("admit", name)
    assert denial(project, "npm install")


@pytest.mark.parametrize(
    ("host", "path"), [("claude", ".claude/settings.json"), ("codex", ".codex/hooks.json")]
)
def test_hooks_of_an_older_release_are_named_once_there_is_a_check(project, host, path):
    def notice():
        return reply(project, "SessionStart", host).get("systemMessage", "")

    project.run("install")
    (project.root / ".claude/settings.local.json").unlink()
    wiring = json.loads(project.read(path))
    wiring["hooks"]["PreToolUse"].pop()
    project.write(path, json.dumps(wiring))
    assert not notice()
    assert "kg install" in project.run("remember", RULE, "--command", "npm install").stderr
    assert "kg install" in notice()
    project.run("install")
    assert not notice()
