"""A lesson's whole way, under the real Claude Code client."""

import shlex
import shutil

import pytest

from knowledge_graph.entries.model import new_id
from tests.installer.support import OPTIONS, assert_no_errors

LESSON = "Never compare tokens with == because it leaks timing"


def reads(claude, project, *paths):
    return [claude.call("Read", file_path=str(project.root / path)) for path in paths]


def kg(claude, project, *arguments):
    """A call as the skill words it, which its `allowed-tools` must let through."""
    launcher = project.root / ".claude/skills/knowledge-graph/scripts/kg"
    return claude.call("Bash", command=f'sh "{launcher}" {shlex.join(arguments)}')


def test_a_correction_becomes_a_rule_that_a_teammate_is_told(project, claude, home, tmp_path):
    for number in range(10):
        project.change("auth/login.py", "api/routes.py")
        project.change(f"other{number % 3}/notes.py")
    project.run("install")
    project.commit("Install")
    rule = new_id("auth", LESSON)
    script = [
        *reads(claude, project, "auth/login.py", "api/routes.py", "other0/notes.py"),
        claude.say("I compared the tokens with ==."),
        claude.call("Skill", skill="knowledge-graph", args=f"remember {LESSON}"),
        kg(claude, project, "remember", "--candidate", "--in", "auth", "--", LESSON),
        claude.say("Shall I keep that as a rule?"),
    ]
    prompts = ["Add a token check", "That's wrong, it leaks the token's length"]
    options = {"allowed_tools": ["Read", "Skill"], "home": home, **OPTIONS}
    corrected = claude.run(project.root, script, prompts=prompts, **options)
    assert_no_errors(corrected)
    assert corrected.reached("record the lesson with `/knowledge-graph remember`")[0] == 4
    assert corrected.reached(f"Kept {rule} for review")
    assert project.git("status", "--porcelain") == ""

    script = [kg(claude, project, "admit", rule)]
    assert_no_errors(
        claude.run(project.root, script, prompts=["/knowledge-graph update"], **options)
    )
    project.commit("Keep the lesson")

    clone = project.clone(tmp_path / "teammate")
    options["home"] = tmp_path / "teammate-home"
    shutil.copytree(home, options["home"], ignore=shutil.ignore_patterns(".c*", ".local"))
    # With nothing installed, the host loads the node when its module is read, less our comments.
    bare = claude.run(clone.root, reads(claude, clone, "auth/login.py"), **options)
    assert bare.reached(LESSON) == [1] and not bare.reached(f"id={rule}")

    # Once installed, a hook tells it in the module that changes with that one.
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", str(options["home"]))
        clone.run("install")
    told = claude.run(clone.root, reads(claude, clone, "api/routes.py"), **options)
    assert_no_errors(told)
    assert told.reached("`auth/CLAUDE.md`: 1 prohibition")[0] == 0
    assert told.reached(LESSON) == [1]
