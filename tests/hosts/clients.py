"""One way to script a session of any of the six real clients."""

import json
from dataclasses import dataclass

from knowledge_graph.runtime.hosts import HOSTS
from tests.clients import claude_host, codex_host, more_hosts
from tests.hooks.real import QUIET

NAMES = [name for name in HOSTS if name != "cursor"]
_SERVER_PREFIXES = {
    "claude": "mcp__knowledge-graph__",
    "copilot": "knowledge-graph-",
    "gemini": "mcp_knowledge-graph_",
    "opencode": "knowledge-graph_",
    "qwen": "mcp__knowledge-graph__",
}
_CLAUDE_TOOLS = {
    "read": ("Read", "file_path"),
    "edit": ("Edit", "file_path", "old_string", "new_string"),
    "write": ("Write", "file_path", "content"),
    "shell": ("Bash", "command"),
}
_SECONDS = 400


def server_call(tool, /, **arguments):
    """A step, like those of `more_hosts`, that calls one of our MCP tools."""
    return {"kind": "server", "tool": tool, "args": arguments}


@dataclass(frozen=True)
class Session:
    """`sent[n]` is the conversation as the model saw it after `n` steps."""

    sent: list[str]
    opening: str  # The whole first request, with the tools.


@dataclass(frozen=True)
class Clients:
    home: object  # Not the test's own HOME, which the drivers refuse.

    def run(self, host, project, steps, prompt="Do the task.", **options):
        if host == "claude":
            return self._claude(project, steps, prompt)
        if host == "codex":
            return self._codex(project, steps, prompt)
        steps = [_named(host, step) for step in steps]
        options |= {"home": self.home, "prompt": prompt, "env": QUIET, "timeout": _SECONDS}
        result = more_hosts.run(host, project.root, *steps, **options)
        assert (result.returncode, result.unused) == (0, []), result.stderr
        return _session(result, result.model_text)

    def _claude(self, project, steps, prompt):
        turns = [_for_claude(project, _named("claude", step)) for step in steps]
        tools = sorted({turn["content"][0]["name"] for turn in turns})
        options = {"allowed_tools": tools, "home": self.home, "env": QUIET, "timeout": _SECONDS}
        result = claude_host.run(project.root, turns, prompts=[prompt], **options)
        assert (result.returncode, result.unused) == (0, []), result.stderr
        return _session(result, lambda n: claude_host.text_of(result.requests[n] | {"tools": []}))

    def _codex(self, project, steps, prompt):
        options = {"home": self.home, "prompt": prompt, "env": QUIET, "timeout": _SECONDS}
        # On a busy machine our server may take longer to start than Codex is set to wait.
        options["args"] = ["-c", "mcp_optional_startup_grace_ms=60000"]
        options["args"] += ["-c", "mcp_servers.knowledge-graph.startup_timeout_sec=60"]
        result = codex_host.run(project.root, list(map(_for_codex, steps)), **options)
        assert result.returncode == 0, result.stderr
        return _session(result, result.model_text)


def patch_of(step):
    """An edit or a write, for a model that makes both with patches."""
    if step["kind"] == "write":
        return f"*** Add File: {step['path']}\n{_signed('+', step['values'][0])}"
    old, new, _ = step["values"]
    return f"*** Update File: {step['path']}\n@@\n{_signed('-', old)}{_signed('+', new)}"


def _signed(sign, text):
    return "".join(f"{sign}{line}\n" for line in text.splitlines())


def _session(result, text_of):
    return Session(list(map(text_of, range(len(result.requests)))), json.dumps(result.requests[0]))


def _named(host, step):
    if step.get("kind") != "server":
        return step
    return more_hosts.call(_SERVER_PREFIXES[host] + step["tool"], **step["args"])


def _for_claude(project, step):
    if "kind" not in step:
        return claude_host.call(step["name"], **step["args"])
    name, *keys = _CLAUDE_TOOLS[step["kind"]]
    path = [str(project.root / step["path"])] if "path" in step else []
    return claude_host.call(name, **dict(zip(keys, path + step["values"], strict=False)))


def _for_codex(step):
    if step["kind"] == "server":
        return codex_host.mcp("knowledge-graph", step["tool"], step["args"])
    if step["kind"] == "read":  # It has no such tool.
        return codex_host.shell(f"cat {step['path']}")
    if step["kind"] == "shell":
        return codex_host.shell(step["values"][0])
    return codex_host.patch(patch_of(step))
