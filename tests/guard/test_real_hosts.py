"""The guard under the real clients, through the wiring that `kg install` writes."""

import pytest

from knowledge_graph.installer import machine
from tests.guard.support import PATH, SAFE, UNSAFE, add_many_files, pay_for_mistakes

RULE = "Never turn off certificate checks"
FORBIDDEN = "get(url, verify=False)\n"


@pytest.fixture
def fix(project):
    fix, _ = pay_for_mistakes(project)
    project.run("install")
    project.run("remember", RULE, "--in", "auth", "--pattern", "verify=False", "--enforce")
    return fix


def run_claude(claude, home, project, turns):
    tools, env = ["Edit", "Write", "Bash"], {"KG_BACKGROUND_REFRESH": "0"}
    return claude.run(project.root, turns, allowed_tools=tools, home=home, env=env)


def run_codex(codex, tmp_path, project, script, **options):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", str(tmp_path / "codex"))
        machine.link()
    env = {"KG_BACKGROUND_REFRESH": "0"}
    return codex.run(project.root, script, home=tmp_path / "codex", env=env, **options)


def test_claude_code_hears_the_warning_and_is_stopped_by_an_enforced_rule(
    project, fix, claude, home
):
    turns = [
        claude.call("Edit", file_path=str(project.root / PATH), old_string=SAFE, new_string=UNSAFE),
        claude.call("Write", file_path=str(project.root / "auth/fetch.py"), content=FORBIDDEN),
    ]
    result = run_claude(claude, home, project, turns)
    assert result.reached(f"undoes {fix}")[0] == 1 and UNSAFE in project.read(PATH)
    refused = result.tool_results()[1]
    assert refused["is_error"] and RULE in claude.text_of(refused)
    assert not project.exists("auth/fetch.py")


def test_claude_code_hears_of_a_scripts_edit_without_waiting_for_it(project, fix, claude, home):
    add_many_files(project)
    project.write("old.txt", project.read(PATH).replace(SAFE, UNSAFE))
    project.write("rewrite.sh", f"cp old.txt {PATH}\n")
    # The second call lasts until the warning has been given, and the third carries it.
    turns = [claude.call("Bash", command=each) for each in ("sh rewrite.sh", "sh wait.sh", "true")]
    project.write("wait.sh", "until grep -q finding .knowledge-graph/agents/*; do sleep .1; done\n")
    assert run_claude(claude, home, project, turns).reached(f"undoes {fix}")


def test_claude_code_is_told_how_an_error_was_solved(project, fix, claude, home):
    broken = project.write("build.sh", "echo \"KeyError: 'rate'\"; exit 1\n")
    build = claude.call("Bash", command="sh build.sh")
    mend = claude.call("Write", file_path=str(project.root / "build.sh"), content="exit 0\n")
    assert not run_claude(claude, home, project, [build, mend, build]).reached("solved before")
    project.write("build.sh", broken)
    assert run_claude(claude, home, project, [build]).reached("solved before, in build.sh")


def test_codex_hears_the_warning_and_is_stopped_by_an_enforced_rule(project, fix, codex, tmp_path):
    script = [
        codex.patch(f"*** Add File: a.py\n+a = 1\n*** Update File: {PATH}\n@@\n-{SAFE}+{UNSAFE}"),
        codex.patch(f"*** Add File: b.py\n+b = 1\n*** Add File: auth/fetch.py\n+{FORBIDDEN}"),
    ]
    result = run_codex(codex, tmp_path, project, script)
    assert f"undoes {fix}" in result.model_text(1) and UNSAFE in project.read(PATH)
    assert RULE in str(result.tool_outputs()[1])
    assert not project.exists("auth/fetch.py") and not project.exists("b.py")


STEP = "Stubs are generated from the schema"


@pytest.fixture
def checked(project):
    project.commit("Start", {"schema/a.txt": "old\n", "gen/a.py": "", "stubs.sh": "touch built\n"})
    project.run("install")
    project.run("remember", "Never touch the flag", "--command", "touch flag", "--enforce")
    project.run("remember", "Never edit stubs", "--protect", "gen/**", "--enforce")
    project.run("remember", STEP, "--when", "schema/**", "--run", "sh stubs.sh", "--enforce")
    return project


def test_claude_code_is_denied_until_the_user_lifts_the_rule(checked, claude, home):
    flag = claude.call("Bash", command="cd . && touch flag")
    stub = claude.call("Write", file_path=str(checked.root / "gen/b.py"), content="b\n")
    turns = [flag, stub, claude.say("May I?"), flag, flag]
    prompts = ("Set the flag", "go ahead this time")
    options = {"allowed_tools": ["Write", "Bash"], "env": {"KG_BACKGROUND_REFRESH": "0"}}
    result = claude.run(checked.root, turns, prompts=prompts, home=home, **options)
    refused = ["breaks rule" in claude.text_of(each) for each in result.tool_results()]
    assert refused == [True, True, False, True]
    assert checked.exists("flag") and not checked.exists("gen/b.py")


@pytest.mark.parametrize("pays", [False, True])
def test_an_owed_step_holds_claude_codes_turn_once_unless_it_passed(checked, claude, home, pays):
    turns = [claude.call("Write", file_path=str(checked.root / "schema/b.txt"), content="new\n")]
    turns += [claude.call("Bash", command="sh stubs.sh")] * pays
    result = run_claude(claude, home, checked, turns)
    assert result.reached("has to pass before")[0] == 1 and len(result.requests) == 3
    assert result.reached("has not passed yet") == ([] if pays else [2])
    assert checked.exists("built") == pays


def test_codex_is_denied_until_the_user_lifts_the_rule(checked, codex, tmp_path):
    flag = codex.shell("cd . && touch flag")
    script = [flag, codex.patch("*** Add File: gen/b.py\n+b"), codex.shell("echo b > gen/b.py")]
    result = run_codex(codex, tmp_path, checked, script)
    assert ["breaks rule" in str(each) for each in result.tool_outputs()] == [True] * 3
    assert not checked.exists("flag") and not checked.exists("gen/b.py")
    again = {"prompt": "go ahead this time", "args": ["resume", "--last"]}
    result = run_codex(codex, tmp_path, checked, [flag, flag], **again)
    assert ["breaks rule" in str(each) for each in result.tool_outputs()[3:]] == [False, True]
    assert checked.exists("flag")


@pytest.mark.parametrize("pays", [False, True])
def test_an_owed_step_holds_codexs_turn_once_unless_it_passed(checked, codex, tmp_path, pays):
    script = [codex.patch("*** Add File: schema/b.txt\n+new"), *[codex.shell("sh stubs.sh")] * pays]
    result = run_codex(codex, tmp_path, checked, script)
    assert "has to pass before" in result.model_text(1) and len(result.requests) == 3
    assert result.model_text().count("has not passed yet") == (not pays)
    assert checked.exists("built") == pays
