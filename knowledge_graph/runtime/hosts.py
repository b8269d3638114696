"""Each host, described once: its files, events and tools, and what it loads by itself.

The installer wires a host from its description, and hooks read its payloads by the same one.
They are plain classes, because every hook loads this file.
"""

# ruff: noqa: RUF012  (each table is declared as a read-only Mapping)

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

# The steps of a session at which a host runs hooks. Most hosts have these names for them.
START = "SessionStart"
PROMPT = "UserPromptSubmit"
BEFORE = "PreToolUse"
AFTER = "PostToolUse"
FAILED = "PostToolUseFailure"
BATCH = "PostToolBatch"
LOADED = "InstructionsLoaded"
COMPACT = "PreCompact"
SUBAGENT = "SubagentStart"
STOP = "Stop"
END = "SessionEnd"

# The kinds of tool. An edit replaces a part of a file, a write all of it, and a patch many files.
READ = "read"
EDIT = "edit"
WRITE = "write"
PATCH = "patch"
SHELL = "shell"
SEARCH = "search"
SKILL = "skill"
CHANGING = (EDIT, WRITE, PATCH)

_SHARED_SERVERS = ".mcp.json"


def _named_alike(*steps: str) -> dict[str, str]:
    return {step: step for step in steps}


class Host:
    name: str
    title: str

    signs: tuple[str, ...] = ()  # A project with one of these paths uses the host.
    hook_files: tuple[str, ...]
    server_file: str

    # Only events that we need: an older host may skip a file that names one it does not know.
    events: Mapping[str, str]  # The step, by the host's name for it.
    # A step gets one hook for each group of kinds.
    watched: Mapping[str, tuple[tuple[str, ...], ...]] = {
        BEFORE: ((*CHANGING, SHELL),),
        AFTER: ((READ, *CHANGING, SHELL, SEARCH, SKILL),),
        FAILED: ((READ, *CHANGING, SHELL),),
    }
    seconds: Mapping[str, int] = {START: 10, COMPACT: 10}  # The time limit, where it is not 5.
    timeout = ("timeout", 1)  # The key for that limit, and how many of its units make a second.
    compaction_matcher = ""
    unawaited: tuple[str, ...] = ()  # The steps whose hooks run in the background.
    unheard: tuple[str, ...] = ()  # Those at which nothing that a hook says reaches the model.
    guides_compactor = False  # Whether what is said before a compaction is heard.
    starts_after_compaction = True
    reports_end = True

    fields: Mapping[str, str] = {}  # The usual name of a payload's field, by the host's.
    tools: Mapping[str, str]  # The kind, by the tool's name.
    # The names that a tool's arguments may have.
    path_keys: tuple[str, ...] = ("file_path", "notebook_path", "path")
    folder_keys: tuple[str, ...] = ()
    edit_keys = ("old_string", "new_string", "replace_all")
    content_key = "content"
    patch_key = "command"
    own_skill = "/knowledge-graph"  # How our skill is invoked.

    # It loads these from the root down to where it starts, and deeper for `loading_tools`.
    guides: tuple[str, ...] = ()
    optional_guides: tuple[str, ...] = ()  # Only if its settings list them under `guides_key`.
    guides_key = "fileName"
    loads_one_guide = False  # Only the first that a folder has.
    guides_subagents = False  # Whether every kind of subagent gets them too.
    loading_tools: tuple[str, ...] = ()
    # Each with the key that holds a file back until a matching path is read.
    rule_folders: Mapping[str, str] = {}


class Claude(Host):
    name = "claude"
    title = "Claude Code"
    hook_files = (".claude/settings.json", ".claude/settings.local.json")
    server_file = _SHARED_SERVERS
    events = _named_alike(
        START, PROMPT, BEFORE, AFTER, FAILED, BATCH, LOADED, COMPACT, SUBAGENT, STOP, END
    )
    watched = {
        **Host.watched,
        BEFORE: ((READ, *CHANGING, SHELL),),
        AFTER: ((*CHANGING, SHELL, SEARCH, SKILL),),
    }
    unawaited = (BATCH, LOADED)
    guides_compactor = True
    tools = {
        "Read": READ,
        "Edit": EDIT,
        "MultiEdit": EDIT,
        "NotebookEdit": EDIT,
        "Write": WRITE,
        "Bash": SHELL,
        "PowerShell": SHELL,
        "Grep": SEARCH,
        "Skill": SKILL,
    }
    # Which guides it loads depends on those that a project has: see `rules.claude_loads`.
    loading_tools = (READ, EDIT, WRITE)


class Codex(Host):
    """Frozen: it approves a hook by a hash of its entry, and skips one that changed. Append."""

    name = "codex"
    title = "Codex"
    signs = (".codex", ".agents", "AGENTS.override.md")
    hook_files = (".codex/hooks.json",)
    server_file = ".codex/config.toml"
    events = _named_alike(START, PROMPT, AFTER, COMPACT, SUBAGENT, STOP, END, BEFORE)
    watched = {AFTER: ((SHELL, PATCH),), BEFORE: ((PATCH,), (SHELL,))}
    seconds = {START: 10, COMPACT: 10, END: 3}
    tools = {"Bash": SHELL, "apply_patch": PATCH}
    own_skill = "$knowledge-graph"
    guides = ("AGENTS.override.md", "AGENTS.md")
    optional_guides = ("CLAUDE.md",)
    guides_key = "project_doc_fallback_filenames"
    loads_one_guide = True
    guides_subagents = True


class Copilot(Host):
    name = "copilot"
    title = "Copilot CLI"
    signs = (
        ".github/copilot-instructions.md",
        ".github/instructions",
        ".github/hooks",
        ".github/mcp.json",
    )
    hook_files = (".github/hooks/knowledge-graph.json",)
    server_file = _SHARED_SERVERS  # It reads `.github/mcp.json` only where this is missing.
    events = {
        "sessionStart": START,
        "userPromptSubmitted": PROMPT,
        "preToolUse": BEFORE,
        "postToolUse": AFTER,
        "postToolUseFailure": FAILED,
        "preCompact": COMPACT,
        "subagentStart": SUBAGENT,
        "agentStop": STOP,
        "sessionEnd": END,
    }
    timeout = ("timeoutSec", 1)
    starts_after_compaction = False
    fields = {
        "sessionId": "session_id",
        "agentId": "agent_id",
        "transcriptPath": "transcript_path",
        "toolName": "tool_name",
        "toolArgs": "tool_input",
        "toolResult": "tool_response",
    }
    tools = {
        "view": READ,
        "edit": EDIT,
        "create": WRITE,
        "apply_patch": PATCH,
        "bash": SHELL,
        "powershell": SHELL,
        "grep": SEARCH,
        "rg": SEARCH,
        "skill": SKILL,
    }
    edit_keys = ("old_str", "new_str", "")
    content_key = "file_text"
    guides = ("AGENTS.md", "CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md")
    loading_tools = (READ,)
    rule_folders = {".claude/rules": "paths", ".github/instructions": "applyTo"}


class Cursor(Host):
    """From its documentation: the client has not been run."""

    name = "cursor"
    title = "Cursor"
    signs = (".cursor", ".cursorrules")
    hook_files = (".cursor/hooks.json",)
    server_file = ".cursor/mcp.json"
    events = {
        "sessionStart": START,
        "beforeSubmitPrompt": PROMPT,
        "preToolUse": BEFORE,
        "postToolUse": AFTER,
        "postToolUseFailure": FAILED,
        "preCompact": COMPACT,
        "stop": STOP,
        "sessionEnd": END,
    }
    unheard = (PROMPT, BEFORE)
    starts_after_compaction = False
    fields = {"conversation_id": "session_id", "error_message": "error", "duration": "duration_ms"}
    tools = {
        "Read": READ,
        "StrReplace": EDIT,
        "Delete": EDIT,
        "Write": WRITE,
        "Shell": SHELL,
        "Grep": SEARCH,
    }
    folder_keys = ("working_directory", "cwd")
    guides = ("AGENTS.md", ".cursorrules")
    rule_folders = {".cursor/rules": "globs"}


class Gemini(Host):
    name = "gemini"
    title = "Gemini CLI"
    # `.gemini/` alone may be the review bot's.
    signs = (".gemini/settings.json", ".gemini/commands", "GEMINI.md")
    server_file = ".gemini/settings.json"
    hook_files = (server_file,)
    events = {
        "SessionStart": START,
        "BeforeAgent": PROMPT,
        "BeforeTool": BEFORE,
        "AfterTool": AFTER,
        "PreCompress": COMPACT,
        "AfterAgent": STOP,
        "SessionEnd": END,
    }
    timeout = ("timeout", 1000)
    compaction_matcher = "manual"  # "auto" fires before every request, compacted or not.
    unheard = (BEFORE, FAILED)
    starts_after_compaction = False
    fields = {"prompt_response": "last_assistant_message"}
    tools = {
        "read_file": READ,
        "replace": EDIT,
        "write_file": WRITE,
        "run_shell_command": SHELL,
        "grep_search": SEARCH,
        "activate_skill": SKILL,
    }
    path_keys = ("file_path", "dir_path")
    folder_keys = ("dir_path",)
    edit_keys = ("old_string", "new_string", "allow_multiple")
    guides = ("GEMINI.md",)
    optional_guides = ("AGENTS.md", "CLAUDE.md")
    loading_tools = (READ, EDIT, WRITE)


class OpenCode(Host):
    """It has no command hooks. Our plugin turns its callbacks into these events."""

    name = "opencode"
    title = "OpenCode"
    signs = (".opencode", "opencode.json", "opencode.jsonc")
    hook_files = (".opencode/plugins/knowledge-graph.js",)
    server_file = "opencode.json"
    events = _named_alike(START, PROMPT, BEFORE, AFTER, FAILED, COMPACT, SUBAGENT, STOP, END)
    unheard = (BEFORE, FAILED)
    guides_compactor = True
    tools = {
        "read": READ,
        "edit": EDIT,
        "write": WRITE,
        "apply_patch": PATCH,
        "bash": SHELL,
        "grep": SEARCH,
        "skill": SKILL,
    }
    path_keys = ("filePath", "path")
    folder_keys = ("workdir",)
    edit_keys = ("oldString", "newString", "replaceAll")
    patch_key = "patchText"
    guides = ("AGENTS.md", "CLAUDE.md")
    loads_one_guide = True
    loading_tools = (READ,)


class Qwen(Host):
    name = "qwen"
    title = "Qwen Code"
    signs = (".qwen", "QWEN.md")
    server_file = ".qwen/settings.json"
    hook_files = (server_file,)
    events = _named_alike(START, PROMPT, BEFORE, AFTER, FAILED, COMPACT, SUBAGENT, STOP, END)
    unheard = (BEFORE, SUBAGENT)
    reports_end = False  # Not of a headless run.
    fields = {"submitted_prompt": "prompt"}  # What was typed, before files are pasted into it.
    tools = {
        "read_file": READ,
        "edit": EDIT,
        "write_file": WRITE,
        "run_shell_command": SHELL,
        "grep_search": SEARCH,
        "skill": SKILL,
    }
    folder_keys = ("directory",)
    guides = ("QWEN.md", "AGENTS.md")
    optional_guides = ("CLAUDE.md",)
    rule_folders = {".qwen/rules": "paths"}


HOSTS: Mapping[str, type[Host]] = {
    host.name: host for host in (Claude, Codex, Copilot, Cursor, Gemini, OpenCode, Qwen)
}
