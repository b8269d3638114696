"""What our plugin for OpenCode reports, as facts. The plugin reads the usual reply."""

from __future__ import annotations

from knowledge_graph.runtime import hosts

from . import described
from .facts import text_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_NOT_TRIED = ("The user rejected", "The user has specified a rule", "Tool execution aborted")


class Facts(described.Facts):
    host = hosts.OpenCode

    def typed(self, prompt: str) -> str:
        # `opencode run` puts quotes around an argument that has spaces.
        inside = prompt[1:-1]
        is_wrapped = prompt == f'"{inside}"' and '"' not in inside.replace('\\"', "")
        return inside.replace('\\"', '"') if is_wrapped else prompt

    def take_result(self, payload: dict[str, Any]) -> None:
        response = payload.get("tool_response")
        status = response.get("exit") if isinstance(response, dict) else None
        self.original = text_at(response, "original")
        self.succeeded(
            text_at(response, "output"),
            status if isinstance(status, int) else None,
            is_new=self.kind == hosts.WRITE and not self.original,
        )

    def take_error(self, error: str) -> None:
        if not error.startswith(_NOT_TRIED):
            super().take_error(error)
