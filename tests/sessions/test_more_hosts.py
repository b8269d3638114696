"""The transcripts of Copilot CLI, Gemini CLI, Qwen Code and OpenCode.

Those in `transcripts/` come from the real clients, less their bookkeeping. Each is one session,
resumed once, with hooks that said INJECTED wherever they could.
"""

import json
from pathlib import Path

import pytest

from knowledge_graph.runtime.transcripts import handing
from knowledge_graph.sessions.ownership import slug
from tests.sessions.support import found, lessons, stored_bytes, turns

GOAL = "Add the tax to the cart. Never use floats for money."
RECORDED = ("copilot", "gemini", "qwen")
HOMES = {"copilot": "COPILOT_HOME", "gemini": "GEMINI_CLI_HOME", "qwen": "QWEN_HOME"}


def recorded(host, root):
    text = (Path(__file__).parent / f"transcripts/{host}.jsonl").read_text(encoding="utf-8")
    # Qwen Code does not mark a hook's words in a result, so ours are known by how they open.
    text = text.replace("INJECTED", "knowledge-graph: INJECTED")
    return text.replace("/home/dev/shop", root.as_posix()).splitlines(keepends=True)


def place(host, home, root, lines):
    path = {
        "copilot": home / ".copilot/session-state/1/events.jsonl",
        "gemini": home / ".gemini/tmp/shop/chats/session-1.jsonl",
        "qwen": home / f".qwen/projects/-{slug(str(root))}/chats/1.jsonl",
    }[host]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(lines), encoding="utf-8")
    if host == "gemini":
        (path.parents[1] / ".project_root").write_text(str(root), encoding="utf-8")
    return path


def only_session(project):
    (session,) = project.json("sessions")["sessions"]
    return session["session"]


def assert_is_the_session(project, host):
    (listed,) = project.json("sessions")["sessions"]
    said = turns(project, listed["session"])
    assert listed["host"] == host and said[0] == ("user", GOAL)
    assert said[2][1].startswith("$ python3 check.py\nfailed: Traceback")
    assert said[2][1].endswith("cart.py)") and "\nfailed: " in said[3][1]
    assert said[4][1].endswith("src/cart.py RATE = 1\nTAX = 2")
    assert said[5] == ("tool", "$ python3 check.py") and said[-1] == ("assistant", "done")
    assert found(project, "cannot import name TAX")[0] == listed["session"]
    repair, rule = lessons(project)
    assert repair.endswith("it was fixed by editing `src/cart.py`")
    assert rule == "Never use floats for money"
    return listed["session"]


@pytest.fixture
def shop(project):
    project.commit("Start", {"src/cart.py": "RATE = 1\n", "check.py": "from src.cart import TAX\n"})
    return project


@pytest.mark.parametrize("host", RECORDED)
def test_a_session_is_recalled_and_teaches_and_no_hook_is_quoted(shop, home, host):
    place(host, home, shop.root, recorded(host, shop.root))
    session = assert_is_the_session(shop, host)
    prompts = [text for role, text in turns(shop, session) if role == "user"]
    assert prompts == [GOAL, "Now list the files please."]
    assert b"INJECTED" not in stored_bytes(shop)


@pytest.mark.parametrize("host", RECORDED)
def test_a_transcript_read_as_it_grows_gives_the_same_turns(shop, home, host):
    lines = recorded(host, shop.root)
    path = place(host, home, shop.root, lines)
    whole = turns(shop, only_session(shop))
    for end in (*range(4, len(lines), 5), len(lines)):
        path.write_text("".join(lines[:end]), encoding="utf-8")
        session = only_session(shop)
    assert turns(shop, session) == whole


@pytest.mark.parametrize("host", RECORDED)
def test_another_projects_session_is_left_alone(shop, home, host):
    other = shop.root.with_name("project-old")
    place(host, home, other, recorded(host, other))
    assert shop.json("sessions")["sessions"] == []


@pytest.mark.parametrize("host", RECORDED)
def test_a_host_may_keep_its_files_elsewhere(shop, tmp_path, monkeypatch, host):
    place(host, tmp_path, shop.root, recorded(host, shop.root))
    monkeypatch.setenv(HOMES[host], str(tmp_path if host == "gemini" else tmp_path / f".{host}"))
    assert found(shop, "floats for money")


def test_what_copilot_sends_in_the_users_name_teaches_nothing(shop, home):
    said = {"content": "Never use the okapi table"}
    rows = [
        {"type": "user.message", "data": said | {"source": "skill-pdf"}},
        {"type": "user.message", "data": said | {"isAutopilotContinuation": True}},
        {"type": "user.message", "data": said, "agentId": "helper"},
    ]
    lines = recorded("copilot", shop.root)[:2] + [json.dumps(row) + "\n" for row in rows]
    place("copilot", home, shop.root, lines)
    assert turns(shop, only_session(shop)) == [("user", GOAL)]


@pytest.mark.parametrize("host", [*RECORDED, "opencode"])
def test_the_real_client_leaves_a_session_to_recall_and_hand_over(
    shop, more_hosts, tmp_path, monkeypatch, host
):
    home, check = tmp_path / "hosts", more_hosts.shell("python3 check.py")
    steps = [more_hosts.read("src/cart.py"), check, more_hosts.edit("src/cart.py", "NOPE", "x")]
    steps += [more_hosts.edit("src/cart.py", "RATE = 1", "RATE = 1\nTAX = 2"), check]
    more_hosts.run(host, shop.root, *steps, home=home, prompt=GOAL)
    monkeypatch.setenv("HOME", str(home))
    session = assert_is_the_session(shop, host)

    logs = [*home.glob(".*/**/chats/*.jsonl"), *home.glob(".copilot/*/*/events.jsonl"), ""]
    handing.save_from_hook(shop.project, session, str(logs[0]))
    shown = shop.run("handoff", "show").output
    for fact in (GOAL, "Files changed: src/cart.py", "`python3 check.py`", "ImportError"):
        assert fact in shown
