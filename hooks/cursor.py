"""Cursor's payloads as facts, and our replies in its format, as its documentation has them."""

from __future__ import annotations

from knowledge_graph.runtime import hosts, jsonio, localfiles

from . import described, facts
from .facts import text_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Facts(described.Facts):
    host = hosts.Cursor

    def __init__(self, payload: dict[str, Any]) -> None:
        super().__init__(payload)
        # To hold a turn is to send a prompt, which must not follow the user's own stop.
        self.is_held = bool(payload.get("loop_count")) or payload.get("status") != "completed"
        if payload.get("failure_type") == "permission_denied":
            self.moment = ""

    def take_result(self, payload: dict[str, Any]) -> None:
        text = text_at(payload, "tool_output")
        result = localfiles.parse_object(text.encode("utf-8", "replace"))
        status = result.get("exitCode")
        printed = filter(None, (text_at(result, key) for key in ("output", "stdout", "stderr")))
        self.hides_edits = self.kind in hosts.CHANGING
        self.succeeded("\n".join(printed), status if isinstance(status, int) else None)

    def reply(self, text: str, notice: str, refusal: str) -> str:
        """It never says "allow", which is the user's to say, and cannot show a notice."""
        if refusal and self.moment == facts.STOP:
            return jsonio.dumps({"followup_message": refusal})
        if refusal:
            reasons = {"agent_message": refusal, "user_message": refusal}
            return jsonio.dumps({"permission": "deny", **reasons})
        return jsonio.dumps({"additional_context": text}) if text else ""
