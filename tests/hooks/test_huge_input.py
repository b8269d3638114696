"""Of a huge error or write, a hook reads a bounded part."""

import json

import pytest

from hooks import dispatch
from knowledge_graph.runtime import events
from knowledge_graph.runtime.guard import hunks
from knowledge_graph.runtime.text import masking, tokens
from tests.hooks.support import bash, fire, send

FILLER = "total = compute(total)\n"


@pytest.fixture
def lengths(taught, monkeypatch):
    """The length of each text that is masked or compared in this process."""
    seen = []
    for module, name in ((tokens, "uncoloured"), (hunks, "split_lines")):
        real = getattr(module, name)
        monkeypatch.setattr(module, name, lambda t, real=real: seen.append(len(t)) or real(t))
    monkeypatch.chdir(taught.root)
    return seen


def write(project, old, new):
    given = {"file_path": str(project.root / "api/big.py"), "content": new}
    return {"tool_name": "Write", "tool_input": given, "tool_response": {"originalFile": old}}


def test_little_of_a_huge_call_is_read(taught, lengths):
    huge = FILLER * 250_000
    command = {"tool_name": "Bash", "tool_input": {"command": f"make test # {huge}"}}
    edit = {"tool_name": "Edit", "tool_input": {"file_path": "api/routes.py"}}
    calls = [("PostToolUseFailure", call | {"error": huge}) for call in (command, edit)]
    calls += [("PostToolUse", write(taught, old, huge)) for old in ("", "a\n", huge + "a\n")]
    for event, call in calls:
        lengths.clear()
        payload = {"hook_event_name": event, "session_id": "s", "cwd": str(taught.root), **call}
        dispatch.respond([], json.dumps(payload).encode())
        assert max(lengths, default=0) <= 200_001
    assert lengths


def test_the_end_of_a_huge_error_is_logged_masked(taught):
    bash(taught, "make", FILLER * 250_000 + "Error: login failed for Uid=sa;Pwd=Q7abcdef;")
    (event,) = [each for each in events.read_all(taught.project) if each["e"] == events.FAILED]
    assert event["err"] == "Error: login failed for Uid=sa;Pwd=[masked];"


def test_no_cut_leaves_half_a_secret():
    line = "API_KEY=Q7abcdefghij "
    for shift in range(len(line)):
        text = " " * shift + line * 2000 + " " * shift
        assert "fgh" not in masking.mask_ends(text, 100)
        assert "Q7" not in masking.mask_ends(text, 100)


@pytest.mark.parametrize("old", ["", "a\n", "b = 1\n" * 200_000], ids=["new", "small", "huge"])
def test_a_literal_pattern_is_enforced_anywhere_in_a_huge_write(taught, old):
    taught.run("remember", "Never call eval", "--in", "api", "--pattern", "eval(", "--enforce")
    kept = "eval(legacy)\n" if old else ""
    if old:
        taught.write("api/big.py", kept + old)
    clean = FILLER * 60_000 + kept
    for new, is_denied in ((clean, False), (clean + "eval(a)", True)):
        call = write(taught, "", new) | {"tool_response": None}
        payload = {"hook_event_name": "PreToolUse", "session_id": "s", "cwd": str(taught.root)}
        assert ('"deny"' in send(taught, json.dumps(payload | call).encode())) == is_denied


def test_a_small_change_to_a_huge_file_is_still_checked(taught):
    taught.run("remember", "Never call eval", "--in", "api", "--pattern", "eval(")
    half = FILLER * 50_000
    said = fire(taught, "PostToolUse", **write(taught, half * 2, f"{half}eval(text)\n{half}"))
    assert "This edit to api/big.py" in said
    assert "Never call eval" in said
