"""Copilot CLI's payloads as facts, and our replies in its format."""

from __future__ import annotations

import os

from knowledge_graph.runtime import hosts, jsonio

from . import described, facts
from .facts import text_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_TRAILER = "<shellId: "
_ENDED = " completed with exit code "


class Facts(described.Facts):
    host = hosts.Copilot

    def __init__(self, payload: dict[str, Any]) -> None:
        if isinstance(given := payload.get("toolArgs"), str):  # A patch, and nothing else.
            payload = payload | {"toolArgs": {self.host.patch_key: given}}
        super().__init__(payload)
        if parent := text_at(payload, "parentAgentId"):
            self.session = parent  # A subagent has a session of its own, and its own end.
            self.moment = "" if self.moment == facts.STOP else self.moment
        if not self.transcript and self.session.replace("-", "").isalnum():
            home = os.environ.get("COPILOT_HOME") or os.path.expanduser("~/.copilot")
            self.transcript = os.path.join(home, "session-state", self.session, "events.jsonl")

    def take_result(self, payload: dict[str, Any]) -> None:
        text = text_at(payload.get("tool_response"), "textResultForLlm")
        if self.kind != hosts.SHELL:
            self.original = ""  # It tells of none, and overwrites no file.
            self.succeeded(text, is_new=self.kind == hosts.WRITE)
            return
        # A command that failed is a success too, with its status on the last line.
        output, _, trailer = text.rpartition(_TRAILER)
        status = trailer.partition(_ENDED)[2].rstrip(">\n")
        if status.lstrip("-").isdecimal():
            self.succeeded(output, int(status))
        else:
            self.succeeded(text, None)

    def reply(self, text: str, notice: str, refusal: str) -> str:
        """It has no way to show the user a notice."""
        reply = {"additionalContext": text} if text else {}
        if refusal and self.moment == facts.STOP:
            reply |= {"decision": "block", "reason": refusal}
        elif refusal:
            reply |= {"permissionDecision": "deny", "permissionDecisionReason": refusal}
        return jsonio.dumps(reply) if reply else ""
