"""Qwen Code's payloads as facts. It has Gemini CLI's tools, and Claude Code's events."""

from knowledge_graph.runtime import hosts

from . import facts, gemini


class Facts(gemini.Facts):
    host = hosts.Qwen

    def take_error(self, error: str) -> None:
        if self.command and "\nExit Code: " in error:
            self.take_command(error)
        else:
            super().take_error(error)

    def reply(self, text: str, notice: str, refusal: str) -> str:
        return facts.Facts.reply(self, text, notice, refusal)
