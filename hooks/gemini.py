"""Gemini CLI's payloads as facts, and our replies in its format."""

from __future__ import annotations

from knowledge_graph.runtime import hosts, jsonio

from . import described
from .facts import text_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_STATUS = "\nExit Code: "


class Facts(described.Facts):
    host: type[hosts.Host] = hosts.Gemini

    def typed(self, prompt: str) -> str:
        # A headless run puts what was said at the session's start before its prompt.
        while prompt.startswith("<hook_context>"):
            prompt = prompt.partition("</hook_context>")[2].lstrip()
        return prompt

    def take_result(self, payload: dict[str, Any]) -> None:
        response = payload.get("tool_response")
        response = response if isinstance(response, dict) else {}
        text, shown = text_at(response, "llmContent"), response.get("returnDisplay")
        if response.get("error"):
            self.step = hosts.FAILED
            self.take_error(text_at(response["error"], "message") or text)
        elif self.kind == hosts.SHELL:
            self.take_command(text)
        else:
            self.original = text_at(shown, "originalContent")
            self.succeeded(text, is_new=not self.original)

    def take_command(self, report: str) -> None:
        """A report has the output, and then lines about the process."""
        output = report.partition("Output: ")[2]
        output = output.rpartition("\nProcess Group PGID: ")[0] or output
        before, found, after = output.rpartition(_STATUS)
        status = after.partition("\n")[0]
        if found and status.isdecimal():
            self.succeeded(before.removesuffix("\nError: (none)"), int(status))
        else:
            was_cut = not output or "\nSignal: " in output or self.given.get("is_background")
            self.succeeded(output, None if was_cut else 0)

    def reply(self, text: str, notice: str, refusal: str) -> str:
        if not refusal:
            return super().reply(text, notice, refusal)
        shown = {"systemMessage": notice} if notice else {}
        return jsonio.dumps(shown | {"decision": "deny", "reason": refusal})
