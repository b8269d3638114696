"""The server and the skill under the real clients."""

import json
import re
from pathlib import Path

import pytest

from knowledge_graph.cli.main import cli
from knowledge_graph.installer import machine
from tests.hooks.support import API_RULE, teach
from tests.server.test_server import READ_TOOLS

SKILL = Path(__file__).parents[2] / "skill/SKILL.md"
QUIET = {"KG_BACKGROUND_REFRESH": "0"}


@pytest.fixture
def installed(project):
    teach(project).run("install")
    return project


@pytest.fixture
def codex_home(tmp_path):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", str(tmp_path / "codex"))
        machine.link()
    return tmp_path / "codex"


def test_codex_sees_and_calls_every_read_tool_unasked(installed, codex, codex_home):
    installed.write("draft.py", "")
    script = [codex.mcp("knowledge-graph", name, given) for name, given in READ_TOOLS.items()]
    result = codex.run(installed.root, script, home=codex_home, env=QUIET)
    offered = json.dumps(result.requests[0])
    assert all(f'"name": "{name}"' in offered for name in READ_TOOLS)
    expected = (
        *("Busiest modules", API_RULE, API_RULE, "api/routes.py", "10 of 10"),
        *("draft.py", "other0", "api/routes.py"),
    )
    for output, text in zip(result.tool_outputs(), expected, strict=True):
        assert text in str(output)


def test_codex_in_code_mode_reads_a_node(installed, codex, codex_home):
    cell = 'text(await tools.mcp__knowledge_graph__kg_read_node({module_path: "api"}))'
    options = {"home": codex_home, "model": codex.CODE_MODE_MODEL, "env": QUIET}
    result = codex.run(installed.root, [codex.code(cell)], **options)
    assert API_RULE in str(result.tool_outputs())


def test_the_skill_runs_kg_in_claude_code_without_a_prompt(installed, claude, home):
    launcher = f'sh "{installed.root}/.claude/skills/knowledge-graph/scripts/kg"'
    turns = [claude.call("Bash", command=f"{launcher} query -- 'raw token'")]
    prompts = ["/knowledge-graph query raw token"]
    result = claude.run(installed.root, turns, prompts=prompts, home=home, env=QUIET)
    asked = claude.text_of(result.requests[0])
    assert "The request: query raw token" in asked and launcher in asked
    (reply,) = result.tool_results()
    assert "api/CLAUDE.md:2" in claude.text_of(reply) and API_RULE in claude.text_of(reply)


def test_the_skill_names_only_real_commands_and_options():
    used = re.findall(r"(?:`|^ {4,})kg (\w+)([^`\n]*)", SKILL.read_text("utf-8"), re.M)
    assert {"init", "status", "query", "evidence", "remember"} <= {name for name, _ in used}
    for name, rest in used:
        command = cli.get_command(None, name)
        assert command, name
        family = [command, *getattr(command, "commands", {}).values()]
        known = {option for each in family for param in each.params for option in param.opts}
        assert set(re.findall(r"--\w[\w-]*", rest)) <= known, name
