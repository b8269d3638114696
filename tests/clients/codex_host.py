"""Drive the real Codex CLI against a scripted model, with loopback as the only network.

Needs Linux, ``unshare``, ``ip`` and the native client binary named by ``CODEX_BIN``.
Standard library only. The client sees a throw-away home, a dummy key and none of the
caller's environment.

    result = run(project, [shell("cat README.md"), say("done")], home=scratch / "home")
    assert "a rule" in result.model_text()

A script is a list of turns, one per model request. A turn is one output item or a list of
them; ``turn()`` adds options. Once the script is used up the model just says "done".
"""

from __future__ import annotations

import json
import os
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from http.server import ThreadingHTTPServer
from pathlib import Path
from typing import Any

from tests.clients import isolation
from tests.clients.isolation import PORT, HostUnavailable, strings

Json = dict[str, Any]

DIRECT_MODEL = "gpt-5.5"  # Calls tools itself: script it with shell(), patch() and mcp().
CODE_MODE_MODEL = "gpt-6.3-astra"  # Top of the 0.177.3 catalog: script it with code().


# Scripted model output


def say(text: str) -> Json:
    """An assistant message."""
    return {
        "type": "message",
        "role": "assistant",
        "content": [{"type": "output_text", "text": text}],
    }


def call(name: str, arguments: Json | None = None, namespace: str | None = None) -> Json:
    """A call of any function tool."""
    item = {"type": "function_call", "name": name, "arguments": json.dumps(arguments or {})}
    return {**item, "namespace": namespace} if namespace else item


def shell(cmd: str, **options: Any) -> Json:
    """A shell command; ``workdir`` and ``yield_time_ms`` are useful options."""
    return call("exec_command", {"cmd": cmd, **options})


def patch(body: str) -> Json:
    """An ``apply_patch`` call; ``body`` is what goes between the Begin and End lines."""
    text = f"*** Begin Patch\n{body.rstrip()}\n*** End Patch\n"
    return {"type": "custom_tool_call", "name": "apply_patch", "input": text}


def mcp(server: str, tool: str, arguments: Json | None = None) -> Json:
    """A call of an MCP tool, ``server`` spelled as in the config file."""
    return call(tool, arguments, namespace="mcp__" + server.replace("-", "_"))


def code(source: str) -> Json:
    """A JavaScript cell, which is how code-mode models reach every tool."""
    return {"type": "custom_tool_call", "name": "exec", "input": source}


def turn(*items: Json, tokens: int = 100, subagent: bool = False, delay: float = 0) -> Json:
    """A turn that reports ``tokens`` of usage, answers a subagent, or takes ``delay`` seconds."""
    return {"items": list(items), "tokens": tokens, "subagent": subagent, "delay": delay}


# Running


@dataclass(frozen=True)
class Result:
    """What one run of the client did."""

    returncode: int
    timed_out: bool
    stdout: str
    stderr: str
    requests: list[Json]  # Bodies the mock received, oldest first.
    codex_home: Path

    def events(self) -> list[Json]:
        """The event stream that ``codex exec --json`` printed."""
        return [json.loads(line) for line in self.stdout.splitlines() if line.startswith("{")]

    def model_text(self, index: int = -1) -> str:
        """Every string in the input of one request (the last by default)."""
        return "\n".join(strings(self.requests[index]["input"]))

    def tool_outputs(self, index: int = -1) -> list[Any]:
        """The tool results in one request, in call order."""
        items = self.requests[index]["input"]
        return [item["output"] for item in items if item.get("type", "").endswith("_call_output")]

    def rollouts(self) -> list[Path]:
        """The transcripts written under this home so far."""
        return sorted(self.codex_home.glob("sessions/**/rollout-*.jsonl"))


def run(
    project: str | os.PathLike[str],
    script: Sequence[Json | list[Json]],
    *,
    home: str | os.PathLike[str],
    prompt: str = "Do the task.",
    cwd: str = ".",
    model: str = DIRECT_MODEL,
    sandbox: str = "workspace-write",
    trust_project: bool = True,
    trust_hooks: bool = True,
    config: str = "",
    args: Sequence[str] = (),
    env: Mapping[str, str] | None = None,
    timeout: float = 120,
) -> Result:
    """Run ``codex exec`` once in ``project / cwd`` and return what happened.

    ``home`` is a scratch folder outside the project; reuse it with
    ``args=["resume", "--last"]`` to continue a session. Its ``config.toml`` is rewritten on
    each run, so never pass a real home; ``config`` is extra TOML for that file. ``env`` adds
    to the bare environment: pass a ``PATH`` that holds the product. ``trust_hooks`` uses the
    client's own flag for automation whose hooks are already vetted.
    """
    client = os.environ.get("CODEX_BIN", "")
    if not os.path.isfile(client):
        raise HostUnavailable("set CODEX_BIN to the Codex executable")
    project_dir, home_dir = Path(project).resolve(), Path(home).resolve()
    if home_dir == Path.home().resolve():
        raise ValueError("home must be a scratch folder, not the real home")
    codex_home = home_dir / ".codex"
    temp_dir = home_dir / "tmp"  # Codex wants its home outside its temporary folder.
    codex_home.mkdir(parents=True, exist_ok=True)
    temp_dir.mkdir(exist_ok=True)
    user_config = _user_config(model, config, project_dir if trust_project else None)
    (codex_home / "config.toml").write_text(user_config, encoding="utf-8")

    argv = [os.path.abspath(client), "exec", "--json", "--sandbox", sandbox]
    if trust_hooks:
        argv.append("--dangerously-bypass-hook-trust")
    job = {
        "argv": [*argv, *args, prompt],
        "cwd": str(project_dir / cwd),
        "env": {
            "PATH": os.defpath,
            "LANG": "C.UTF-8",
            **(env or {}),
            "HOME": str(home_dir),
            "CODEX_HOME": str(codex_home),
            "TMPDIR": str(temp_dir),
            "MOCK_API_KEY": "dummy",
        },
        "script": [_as_turn(entry) for entry in script],
        "timeout": timeout,
    }
    return Result(**isolation.run_isolated(__name__, job), codex_home=codex_home)


def _user_config(model: str, extra: str, trusted: Path | None) -> str:
    lines = [
        f"model = {json.dumps(model)}",
        'model_provider = "mock"',
        "check_for_update_on_startup = false",
        extra,
        "[sandbox_workspace_write]",
        "exclude_slash_tmp = true",  # Else a test project under /tmp is writable throughout.
        "[analytics]",
        "enabled = false",
        "[model_providers.mock]",
        'name = "mock"',
        f'base_url = "http://127.0.0.1:{PORT}/v1"',
        'wire_api = "responses"',
        'env_key = "MOCK_API_KEY"',
        "request_max_retries = 0",
        "stream_max_retries = 0",
    ]
    if trusted:
        lines += [
            f"[projects.{json.dumps(str(trusted), ensure_ascii=False)}]",
            'trust_level = "trusted"',
        ]
    return "\n".join(lines) + "\n"


def _as_turn(entry: Json | list[Json]) -> Json:
    if isinstance(entry, list):
        return turn(*entry)
    return entry if "items" in entry else turn(entry)


# Inside the namespace


class _Mock(ThreadingHTTPServer):
    """Just enough of the Responses API: each POST streams back the next scripted turn."""

    def __init__(self, script: list[Json]) -> None:
        super().__init__(("127.0.0.1", PORT), _Handler)
        self.script = script
        self.requests: list[Json] = []
        self.lock = threading.Lock()

    def reply(self, body: Json, subagent: bool) -> list[Json]:
        with self.lock:
            self.requests.append(body)
            chosen = next((entry for entry in self.script if entry["subagent"] == subagent), None)
            if chosen:
                self.script.remove(chosen)
        chosen = chosen or turn(say("done"))
        time.sleep(chosen["delay"])
        tag = os.urandom(4).hex()
        events: list[Json] = [{"type": "response.created", "response": {"id": f"resp_{tag}"}}]
        for position, item in enumerate(chosen["items"]):
            if item["type"].endswith("_call"):
                item = {"call_id": f"call_{tag}_{position}", **item}
            events.append({"type": "response.output_item.done", "item": item})
        usage = {
            "input_tokens": chosen["tokens"],
            "output_tokens": 0,
            "total_tokens": chosen["tokens"],
        }
        events.append(
            {"type": "response.completed", "response": {"id": f"resp_{tag}", "usage": usage}}
        )
        return events


class _Handler(isolation.ModelHandler):
    server: _Mock

    def do_POST(self) -> None:
        request, is_subagent = self.received(), "x-openai-subagent" in self.headers
        if self.path.endswith("/responses"):
            self.answer_events(self.server.reply(request, subagent=is_subagent))
        else:
            self.send_error(404)


def _serve_and_run() -> Json:
    job = isolation.receive_job()
    mock = _Mock(job["script"])
    ended = isolation.run_client(job, mock)
    return {**ended, "requests": mock.requests}


if __name__ == "__main__":
    json.dump(_serve_and_run(), sys.stdout)
