"""The kinds of file from which hosts take instructions, told apart by their paths."""

from knowledge_graph.runtime.project import ROOT_MODULE, module_of

# A folder's own guides.
NAMES = (
    *("CLAUDE.md", "AGENTS.md", "SKILL.md", "AGENTS.override.md", "CLAUDE.local.md"),
    *("GEMINI.md", "QWEN.md", ".cursorrules", "copilot-instructions.md"),
)
# In these, at any depth, a file's front matter names the paths that it is about.
RULE_FOLDERS = (".claude/rules", ".cursor/rules", ".github/instructions", ".qwen/rules")

_GUIDE_FOLDERS = (".claude", ".github")
_PERSONAL = ("claude.local.md", "agents.override.md")


def rule_folder(path: str) -> str:
    """Which of RULE_FOLDERS the file lies in; empty if none."""
    return next((each for each in RULE_FOLDERS if f"/{each}/" in f"/{path}"), "")


def owner(path: str) -> str:
    """The module that a node belongs to, and from which its globs count."""
    if folder := rule_folder(path):
        return f"/{path}".partition(f"/{folder}/")[0][1:] or ROOT_MODULE
    above, _, name = module_of(path).rpartition("/")
    return (above or ROOT_MODULE) if name in _GUIDE_FOLDERS else module_of(path)


def is_skill(path: str) -> bool:
    lowered = f"/{path.lower()}"
    return "/skills/" in lowered and lowered.endswith("/skill.md")


def is_personal(path: str) -> bool:
    """Whether a node is one person's, so that its text must enter no tracked file."""
    return path.rpartition("/")[2].lower() in _PERSONAL
