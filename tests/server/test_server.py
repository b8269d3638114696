"""The server as the official client sees it."""

import json
import os
import re
import subprocess
import sys

import pytest
from mcp import MCPError, StdioServerParameters

from knowledge_graph.runtime.text import tokens
from mcp_server.binding import PAUSED, REPLY_TOKENS
from tests.hooks.support import API_RULE, ROOT_RULE, bash, edit
from tests.server.support import call, connected, resource

SERVE = [sys.executable, "-m", "knowledge_graph", "mcp"]
READ_TOOLS = {
    "kg_status": {},
    "kg_query": {"question": "raw token"},
    "kg_read_node": {"module_path": "api"},
    "kg_predict": {"file_path": "auth/login.py"},
    "kg_cochange": {},
    "kg_recent_work": {},
    "kg_blind_spots": {},
    "kg_graph": {"action": "impact", "name": "auth/login.py"},
}


def tools(project):
    return connected(project, lambda client: client.list_tools()).tools


def test_the_read_tools_say_that_they_only_read(project):
    hints = {tool.name: tool.annotations for tool in tools(project)}
    assert all(hints.pop(name).read_only_hint for name in READ_TOOLS)
    # Otherwise Codex asks for approval, which `codex exec` refuses.
    assert all(tool.annotations.open_world_hint is False for tool in tools(project))


def test_twelve_schemas_cost_under_2500_tokens(project):
    listed = [tool.model_dump_json(by_alias=True, exclude_none=True) for tool in tools(project)]
    assert len(listed) <= 12
    assert sum(map(tokens.estimate, listed)) / len(listed) * 12 < 2500


def test_the_official_client_talks_to_a_server_process(taught, tmp_path):
    env = os.environ | {"KG_PROJECT_DIR": str(taught.root)}
    start = StdioServerParameters(command=SERVE[0], args=SERVE[1:], env=env, cwd=tmp_path)

    async def use_all(client):
        return {name: await client.call_tool(name, given) for name, given in READ_TOOLS.items()}

    results = connected(start, use_all)
    assert not any(each.is_error or each.structured_content for each in results.values())
    assert results["kg_query"].content[0].text.startswith("api/CLAUDE.md:2 (high confidence")


def test_bad_messages_are_survived_and_stdout_holds_only_replies(taught):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(SERVE, cwd=taught.root, **pipes) as server:

        def ask(method, **params):
            request = {"jsonrpc": "2.0", "id": method, "method": method, "params": params}
            return send(json.dumps(request).encode())

        def send(line):
            server.stdin.write(line + b"\n")
            server.stdin.flush()
            return json.loads(server.stdout.readline())

        client = {"name": "test", "version": "1"}
        hello = ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        assert hello["result"]["serverInfo"]["name"] == "knowledge-graph"
        server.stdin.write(b'{"jsonrpc":"2.0","method":"notifications/initialized"}\n')
        assert send(b'{"jsonrpc": "2.0", "id": ')["error"]["code"] == -32700
        assert send(b"\xff\xfe")["error"]["code"] == -32700
        assert send(b'\n{"id": 1, "method": 2}')["error"]["code"] == -32600
        assert send(b"[]")["error"]["code"] == -32600
        assert "error" in ask("tools/call", name="kg_query", arguments=["token"])
        assert ask("tools/call", name="kg_query", arguments={})["result"]["isError"]
        assert ask("ping")["result"] == {}
        answer = ask("tools/call", name="kg_query", arguments={"question": "raw token"})
        assert API_RULE in answer["result"]["content"][0]["text"]
        server.stdin.close()
        assert server.stdout.read() == b""
    assert server.returncode == 0


@pytest.mark.parametrize(
    "ask", [lambda c: c.call_tool("kg_nothing", {}), lambda c: c.read_resource("kg://skill/api")]
)
def test_an_unknown_tool_or_a_missing_resource_is_an_invalid_parameter(taught, ask):
    async def code(client):
        with pytest.raises(MCPError) as caught:
            await ask(client)
        return caught.value.error.code

    assert connected(taught, code) == -32602


@pytest.mark.parametrize("kept", [0, 100, 4096, 20_000])
def test_a_half_written_index_is_rebuilt(taught, kept):
    call(taught, "kg_status")
    os.truncate(taught.project.index_path, kept)
    assert API_RULE in call(taught, "kg_query", question="raw token")


@pytest.mark.parametrize(
    ("tool", "argument"),
    [("kg_read_node", "module_path"), ("kg_predict", "file_path"), ("kg_query", "path")],
)
def test_a_path_outside_the_project_is_refused(taught, tool, argument):
    taught.write("../other/CLAUDE.md", "- Never tell.\n")
    given = READ_TOOLS[tool] | {argument: "api/../../other"}
    assert "outside the project" in call(taught, tool, error=True, **given)


@pytest.mark.parametrize("uri", ["kg://node/../other", "kg://claude/%2E%2E%2Fother"])
def test_a_uri_outside_the_project_is_refused(taught, uri):
    taught.write("../other/CLAUDE.md", "- Never tell.\n")

    async def refusal(client):
        with pytest.raises(MCPError) as caught:
            await client.read_resource(uri)
        return str(caught.value)

    assert "Never tell" not in connected(taught, refusal)


def test_links_work_only_inside_the_project(taught):
    taught.write("../secret.md", "- Never tell the passphrase.\n")
    for module, target in (("out", "../../secret.md"), ("in", "../api/CLAUDE.md")):
        (taught.root / module).mkdir()
        (taught.root / module / "CLAUDE.md").symlink_to(target)
    assert "outside the project" in call(taught, "kg_read_node", error=True, module_path="out")
    assert "Never tell" not in call(taught, "kg_query", question="tell the passphrase")
    assert API_RULE in call(taught, "kg_read_node", module_path="in")


@pytest.mark.parametrize("path", ["api/routes.py", "api/v2", "api\\v2", "{root}/api/v2/"])
def test_the_nearest_node_is_returned_and_named(taught, path):
    taught.write("api/v2/users.py", "")
    text = call(taught, "kg_read_node", module_path=path.format(root=taught.root))
    assert "the nearest node above it is api/CLAUDE.md" in text and API_RULE in text
    assert text.endswith("These apply too: CLAUDE.md")


def test_history_tools_name_real_things_once(taught):
    predicted = call(taught, "kg_predict", file_path="auth/login.py")
    assert re.search(r"^- api \d+%: in 10 of .*see api/CLAUDE.md:1$", predicted, re.M)
    assert predicted.count("- api/routes.py ") == 1
    assert "commits to it (" in predicted and "auth/login.py" not in predicted
    pairs = call(taught, "kg_cochange").split("\n")
    assert [sum(name in line for line in pairs) for name in (": 10 of 10", "other")] == [1, 0]
    assert call(taught, "kg_blind_spots").split("\n") == [
        "- other0: 4 commits",
        "- other1: 3 commits",
        "- other2: 3 commits",
    ]


def test_recent_work_shows_edits_and_failures(taught):
    edit(taught, "auth/login.py")
    bash(taught, "pytest auth", error="AssertionError: expired")
    text = call(taught, "kg_recent_work")
    assert "auth/login.py" in text and "AssertionError: expired" in text


def test_a_huge_node_is_cut_to_the_passages_asked_for(project):
    filler = [f"- Widget {n} is painted in colour number {n} by the painter." for n in range(4000)]
    filler[3000:3000] = ["- Gaskets are torqued twice.", "- Never reuse a seal."]
    project.write("big/CLAUDE.md", "\n".join(filler))
    text = call(project, "kg_read_node", module_path="big", question="how to torque a gasket")
    assert tokens.estimate(text) <= REPLY_TOKENS and "pass a question" in text
    assert "big/CLAUDE.md:3001 Gaskets" in text and "\nNever reuse a seal." in text
    assert "Gaskets" in call(project, "kg_read_node", module_path="big/gasket.py")
    assert "CLAUDE.md:3002 Never reuse" in call(project, "kg_read_node", module_path="big")


def test_many_hits_are_capped_with_a_way_to_get_more(project):
    for number in range(120):
        project.write(
            f"m{number}/CLAUDE.md", f"- Widgets {'are painted with care and ' * 20}dried."
        )
    text = call(project, "kg_query", question="widgets", limit=5000)
    assert tokens.estimate(text) <= REPLY_TOKENS and "Narrow the question" in text


def test_resources(taught):
    taught.write("api/v2/SKILL.md", "---\ndescription: Version an endpoint\n---\n")
    assert "api" in resource(taught, "kg://index")
    assert ROOT_RULE in resource(taught, "kg://node/root")
    assert API_RULE in resource(taught, "kg://node/api")
    assert resource(taught, "kg://claude/api") == resource(taught, "kg://node/api")
    assert "Version an endpoint" in resource(taught, "kg://skill/api/v2")
    assert "api/v2" in resource(taught, "kg://snapshot")


def test_a_paused_project_serves_nothing(taught):
    taught.run("pause")
    assert {call(taught, name, **given) for name, given in READ_TOOLS.items()} == {PAUSED}


@pytest.mark.parametrize("git", [True, False])
def test_every_tool_answers_in_an_empty_project(project, tmp_path, git):
    empty = type(project)(tmp_path / "empty", git=git)
    for name, given in READ_TOOLS.items():
        # These two are asked about a path that this project lacks.
        assert call(empty, name, error=name in ("kg_read_node", "kg_graph"), **given)


def test_requests_from_a_pipe_are_answered_before_the_server_ends(taught):
    client = {"name": "test", "version": "1"}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    question = {"name": "kg_query", "arguments": {"question": "raw token"}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": question},
    ]
    lines = "".join(json.dumps({"jsonrpc": "2.0", **each}) + "\n" for each in messages)
    done = taught.spawn("mcp", stdin=lines)
    assert done.returncode == 0 and API_RULE in done.stdout.splitlines()[1]


def test_status_names_a_module_once(project):
    for _ in range(4):
        project.change("auth/login.py")
    assert call(project, "kg_status").count("- auth: 4 commits") == 1
