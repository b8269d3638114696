"""Drive the real Claude Code client against a scripted, loopback-only Messages API.

    from tests.clients.claude_host import run, say, call

    result = run(project, [call("Read", file_path=f"{project}/a.py"), say("done")],
                 prompts=["look at a.py"], allowed_tools=["Read"])
    assert result.reached("text a hook injected")

The client is the executable named by $CLAUDE_BIN. It runs in a fresh network namespace
that has only loopback, with an empty environment, a throw-away HOME and a dummy key.
Needs Linux, `unshare` and `ip`; standard library only.
"""

from __future__ import annotations

import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
import uuid
from dataclasses import dataclass
from http.server import ThreadingHTTPServer
from pathlib import Path

from tests.clients import isolation

DUMMY_KEY = "dummy-key-for-the-loopback-mock"


def say(text: str) -> dict:
    """A model turn that answers with text and ends the turn."""
    return {"content": [{"type": "text", "text": text}]}


def call(tool: str, /, **tool_input) -> dict:
    """A model turn that calls one tool."""
    return {"content": [{"type": "tool_use", "name": tool, "input": tool_input}]}


def together(*turns: dict) -> dict:
    """One model turn holding the blocks of several: parallel tool calls."""
    return {"content": [block for turn in turns for block in turn["content"]]}


def when(marker: str, turn: dict) -> dict:
    """Serve `turn` only to a conversation whose first message contains `marker`.

    Put the marker in a subagent's prompt to script it apart from its parent.
    """
    return {**turn, "when": marker}


def using(input_tokens: int, turn: dict) -> dict:
    """Report this context size with `turn`; a large one provokes automatic compaction."""
    return {**turn, "input_tokens": input_tokens}


def text_of(value) -> str:
    """Every string inside a request, or part of one, joined by newlines."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return "\n".join(filter(None, map(text_of, value)))
    return value if isinstance(value, str) else ""


@dataclass
class Result:
    requests: list[dict]  # bodies the mock received, in order
    times: list[float]  # arrival of each, in seconds since the client was started
    events: list[dict]  # the client's stream-json output
    unused: list[dict]  # scripted turns that nobody asked for
    stderr: str
    returncode: int
    timed_out: bool

    def reached(self, needle: str) -> list[int]:
        """Indexes of the requests in which the model could see `needle`."""
        return [i for i, request in enumerate(self.requests) if needle in text_of(request)]

    def tool_results(self) -> list[dict]:
        """The tool_result blocks sent to the model, once each, in order."""
        found: dict[str, dict] = {}
        for request in self.requests:
            for message in request["messages"]:
                for block in message["content"]:
                    if isinstance(block, dict) and block.get("type") == "tool_result":
                        found.setdefault(block["tool_use_id"], block)
        return list(found.values())

    @property
    def session_id(self) -> str | None:
        return next((e["session_id"] for e in reversed(self.events) if "session_id" in e), None)


def run(
    project,
    turns,
    *,
    prompts=("go",),
    allowed_tools=(),
    args=(),
    env=None,
    home=None,
    timeout: float = 90,
) -> Result:
    """Run one headless session in `project` and return what the mock received.

    Each prompt (slash commands too) is sent once the previous one has finished. `turns`
    are served in order, to compaction requests as well; when they run out the model says
    "ok". Pass the same `home` twice to resume a session or to read its transcripts.
    """
    if not os.environ.get("CLAUDE_BIN"):
        raise RuntimeError("set CLAUDE_BIN to the Claude Code executable")
    argv = [
        os.path.abspath(os.environ["CLAUDE_BIN"]),
        "-p",
        "--verbose",
        "--input-format",
        "stream-json",
        "--output-format",
        "stream-json",
        *args,
    ]
    if allowed_tools:
        argv += ["--allowedTools", *allowed_tools]
    with tempfile.TemporaryDirectory(prefix="claude-host-") as scratch:
        home = Path(home or Path(scratch, "home")).resolve()
        home.mkdir(parents=True, exist_ok=True)
        job = {
            "argv": argv,
            "cwd": str(Path(project).resolve()),
            "turns": list(turns),
            "prompts": list(prompts),
            "timeout": timeout,
            "env": {
                "PATH": isolation.DEFAULT_PATH,
                "HOME": str(home),
                "TMPDIR": scratch,
                "LANG": "C.UTF-8",
                "ANTHROPIC_API_KEY": DUMMY_KEY,
                "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
                **(env or {}),
            },
        }
        return Result(**isolation.run_isolated(__name__, job))


class MockAPI(ThreadingHTTPServer):
    """Answers POST /v1/messages from a script and keeps the request bodies."""

    def __init__(self, turns: list[dict]):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.turns = list(turns)
        self.requests: list[dict] = []
        self.times: list[float] = []
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self._started = time.monotonic()
        self._lock = threading.Lock()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def reply_to(self, request: dict) -> dict:
        with self._lock:
            self.requests.append(request)
            self.times.append(time.monotonic() - self._started)
            turn = self._next_turn(request)
        content = [
            {"id": f"toolu_{uuid.uuid4().hex[:24]}", **block}
            if block["type"] == "tool_use"
            else block
            for block in turn["content"]
        ]
        calls_tool = any(block["type"] == "tool_use" for block in content)
        return {
            "id": f"msg_{uuid.uuid4().hex[:24]}",
            "type": "message",
            "role": "assistant",
            "model": request.get("model"),
            "content": content,
            "stop_sequence": None,
            "stop_reason": "tool_use" if calls_tool else "end_turn",
            "usage": {"input_tokens": turn.get("input_tokens", 100), "output_tokens": 10},
        }

    def _next_turn(self, request: dict) -> dict:
        if request.get("tools"):  # side requests (titles and the like) carry no tools
            opening = text_of(request["messages"][:1])
            marked = [t for t in self.turns if "when" in t and t["when"] in opening]
            for turn in marked or [t for t in self.turns if "when" not in t]:
                self.turns.remove(turn)
                return turn
        return say("ok")


def _stream(message: dict):
    yield {"type": "message_start", "message": {**message, "content": [], "stop_reason": None}}
    for index, block in enumerate(message["content"]):
        if block["type"] == "text":
            empty, delta = {"text": ""}, {"type": "text_delta", "text": block["text"]}
        else:
            empty = {"input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        yield {"type": "content_block_start", "index": index, "content_block": {**block, **empty}}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    yield {
        "type": "message_delta",
        "usage": message["usage"],
        "delta": {"stop_reason": message["stop_reason"], "stop_sequence": None},
    }
    yield {"type": "message_stop"}


class _Handler(isolation.ModelHandler):
    def do_POST(self):
        request, path = self.received(), self.path.partition("?")[0]
        if path == "/v1/messages/count_tokens":
            self.answer(json.dumps({"input_tokens": len(text_of(request)) // 4}))
        elif path != "/v1/messages":
            self.send_error(404)
        elif request.get("stream"):
            self.answer_events(_stream(self.server.reply_to(request)))
        else:
            self.answer(json.dumps(self.server.reply_to(request)))


def _session(job: dict) -> dict:
    """The half that runs inside the namespace: start the mock, then talk to the client."""
    mock = MockAPI(job["turns"])
    prompts, events, timed_out = list(job["prompts"]), [], threading.Event()
    with tempfile.TemporaryFile("w+") as stderr:
        client = subprocess.Popen(
            job["argv"],
            cwd=job["cwd"],
            env={**job["env"], "ANTHROPIC_BASE_URL": mock.url},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stderr,
            encoding="utf-8",
            start_new_session=True,
        )

        def give_up():
            timed_out.set()
            os.killpg(client.pid, signal.SIGKILL)

        def send_next():
            try:
                if prompts:
                    message = {"role": "user", "content": prompts.pop(0)}
                    print(
                        json.dumps({"type": "user", "message": message}),
                        file=client.stdin,
                        flush=True,
                    )
                else:
                    client.stdin.close()
            except BrokenPipeError:
                pass  # the client has exited; its status and stderr say why

        watchdog = threading.Timer(job["timeout"], give_up)
        watchdog.start()
        send_next()
        for line in client.stdout:
            if line.startswith("{"):
                events.append(json.loads(line))
                if events[-1].get("type") == "result":
                    send_next()
        client.wait()
        watchdog.cancel()
        stderr.seek(0)
        return {
            "requests": mock.requests,
            "times": mock.times,
            "events": events,
            "unused": mock.turns,
            "stderr": stderr.read(),
            "returncode": client.returncode,
            "timed_out": timed_out.is_set(),
        }


if __name__ == "__main__":
    json.dump(_session(isolation.receive_job()), sys.stdout)
