"""Where each host keeps its transcripts."""

import os
from collections.abc import Callable
from pathlib import Path

from knowledge_graph.runtime.transcripts import gemini

OPENCODE_FILES = "opencode*.db"


def folders(may_hold: Callable[[str], bool], holds: Callable[[str], bool]) -> list[Path]:
    """Those to search, judged by a name that encodes a path, or by where their sessions began."""
    by_project = [
        *host_folder("CLAUDE_CONFIG_DIR", "~/.claude").glob("projects/*"),
        *Path.home().glob(".cursor/projects/*"),
    ]
    found = [folder for folder in sorted(by_project) if may_hold(folder.name)]
    codex = host_folder("CODEX_HOME", "~/.codex")
    found += [codex / "sessions", codex / "archived_sessions"]
    chats = sorted(host_folder("GEMINI_CLI_HOME", "~").glob(".gemini/tmp/*/chats"))
    return found + [folder for folder in chats if holds(gemini.started_in(str(folder)))]


def files(may_hold: Callable[[str], bool]) -> list[Path]:
    """Those of the hosts that keep other logs beside their transcripts."""
    found = sorted(host_folder("COPILOT_HOME", "~/.copilot").glob("session-state/*/events.jsonl"))
    qwen = host_folder("QWEN_RUNTIME_DIR", str(host_folder("QWEN_HOME", "~/.qwen")))
    for folder in sorted(qwen.glob("projects/*")):
        if may_hold(folder.name):
            logs = [*folder.glob("chats/**/*.jsonl"), *folder.glob("subagents/*/*.jsonl")]
            found += sorted(path for path in logs if not path.name.endswith(".ledger.jsonl"))
    return found + opencode_databases()


def opencode_databases() -> list[Path]:
    return sorted(host_folder("XDG_DATA_HOME", "~/.local/share").glob(f"opencode/{OPENCODE_FILES}"))


def host_folder(variable: str, usual: str) -> Path:
    return Path(os.environ.get(variable) or usual).expanduser().absolute()
