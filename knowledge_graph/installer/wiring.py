"""Which files an install touches, and what goes into each."""

import os
import re
import shutil
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Protocol

from knowledge_graph import BUNDLE
from knowledge_graph.core import tree
from knowledge_graph.core.files import TextFile
from knowledge_graph.documents import frontmatter
from knowledge_graph.entries import generated, nodes
from knowledge_graph.installer.json_merge import (
    Default,
    Entries,
    FlatHooks,
    Hook,
    Hooks,
    JsonMerge,
    Names,
    Server,
)
from knowledge_graph.installer.text_merge import Block, WholeFile, Withheld
from knowledge_graph.installer.toml_merge import TomlMerge
from knowledge_graph.runtime import git, hosts, localfiles
from knowledge_graph.runtime.knowledge.rules import GUIDE_BEGIN, GUIDE_END, INDEX_PATH
from knowledge_graph.runtime.project import DATA_FOLDER, LAUNCHER, Project, lineage

SERVER = "knowledge-graph"
SKILL_FOLDER = ".claude/skills/knowledge-graph"
CODEX_SKILL_FOLDER = ".agents/skills/knowledge-graph"
SETTINGS, LOCAL_SETTINGS = hosts.Claude.hook_files
CODEX_HOOKS = hosts.Codex.hook_files[0]
OPENCODE = (hosts.OpenCode.server_file, f"{hosts.OpenCode.server_file}c")

_BEGIN, _END = "# knowledge-graph begin", "# knowledge-graph end"
_HOOK_SECONDS = 5


class Merge(Protocol):
    """Gives a file's text with and without our part. ValueError says why it cannot."""

    def add(self, file: TextFile) -> str: ...
    def remove(self, file: TextFile) -> str: ...


@dataclass(frozen=True)
class Target:
    path: str
    merge: Merge
    tracked: bool = True
    in_git_folder: bool = False


@dataclass(frozen=True)
class Setup:
    hosts: tuple[str, ...] = ()
    is_local: bool = False
    enforcing: bool = False  # No longer has an effect: every hook is always wired.


def targets(project: Project, setup: Setup) -> list[Target]:
    """The launcher comes first, so that nothing ever calls it before it is there."""
    of_hosts = [target for host in setup.hosts for target in HOSTS[host](project, setup)]
    found = [*_shared(project), *of_hosts]
    # Many projects link one host's folder of skills to another's. The first skill serves both.
    skills = {project.relative(each.path): each for each in found[::-1] if is_skill(each.path)}
    return [each for each in found if not is_skill(each.path) or each in skills.values()]


def launcher() -> Target:
    return Target(LAUNCHER, WholeFile(_bundled("templates/launcher.sh"), "scripts/kg"))


def is_guide(path: str) -> bool:
    return path.lower() == "agents.md"


def is_skill(path: str) -> bool:
    return path.startswith((SKILL_FOLDER, CODEX_SKILL_FOLDER))


def handler(host: str) -> dict[str, str]:
    commands = {name: _one_line(text) for name, text in _wiring()[host]["handler"].items()}
    return {"type": "command", **commands}


def hook_script(host: str) -> str:
    """What a POSIX shell runs for one of the host's hooks."""
    if "handler" not in _wiring().get(host, {}):  # A plugin starts the launcher.
        return f"sh {LAUNCHER} hook {host}"
    commands = handler(host)
    return commands.get("command") or commands["bash"]


def hooks(host: str, command: dict[str, str], enforcing: bool = False) -> list[Hook]:
    """`enforcing` no longer has an effect."""
    described = hosts.HOSTS[host]
    found = []
    for event, step in described.events.items():
        entry = {key: text.replace("EVENT", event) for key, text in command.items()}
        limits = _limits(described, step)
        for matcher in _matchers(described, step):
            found.append(Hook(event, matcher, entry | limits))
    return found


def _matchers(host: type[hosts.Host], step: str) -> list[str]:
    if step == hosts.COMPACT:
        return [host.compaction_matcher]
    return [_tools(host, kinds) for kinds in host.watched.get(step, [()])]


def _tools(host: type[hosts.Host], kinds: tuple[str, ...]) -> str:
    return "|".join(name for name, kind in host.tools.items() if kind in kinds)


def _limits(host: type[hosts.Host], step: str) -> dict[str, object]:
    key, per_second = host.timeout
    limit = {key: host.seconds.get(step, _HOOK_SECONDS) * per_second}
    return {**limit, "async": True} if step in host.unawaited else {**limit}


def shell_command(script: str) -> dict[str, Any]:
    return through_git(script) if shutil.which("git") else {"command": "sh", "args": ["-c", script]}


def through_git(script: str, *options: str) -> dict[str, Any]:
    """Windows has no `sh` on its PATH, but git runs an alias in its own, at the checkout's top."""
    alias = f'alias.kg=!cd "./$GIT_PREFIX"; {script}'
    return {"command": "git", "args": [*options, "-c", alias, "kg"]}


def server_command() -> dict[str, Any]:
    return shell_command(_server_script())


def _claude(project: Project, setup: Setup) -> list[Target]:
    ours = Hooks(hooks("claude", handler("claude")))
    tools = [f"mcp__{SERVER}__{tool}" for tool in _wiring()["claude"]["read_tools"]]
    # Approvals are each person's own to give, so they stay out of the committed settings.
    approvals = [
        Names(("enabledMcpjsonServers",), [SERVER]),
        Names(("permissions", "allow"), tools),
    ]
    return [
        *_skill(SKILL_FOLDER),
        Target(SETTINGS, JsonMerge([ours])),
        # Only these hooks load when the host starts in a subfolder; equal commands run once.
        Target(LOCAL_SETTINGS, JsonMerge([ours, *approvals]), tracked=False),
        Target(hosts.Claude.server_file, JsonMerge([_server()])),
    ]


def _codex(project: Project, setup: Setup) -> list[Target]:
    wiring = _wiring()["codex"]
    fields = server_command() | wiring["server"]
    defaults = dict(wiring["defaults"])
    if _has_claude_md_alone(project):
        defaults[hosts.Codex.guides_key] = ["CLAUDE.md"]
    return [
        *_common_skill(),
        Target(hosts.Codex.server_file, TomlMerge(("mcp_servers", SERVER), fields, defaults)),
        Target(CODEX_HOOKS, JsonMerge([Hooks(hooks("codex", handler("codex")))])),
    ]


def _copilot(project: Project, setup: Setup) -> list[Target]:
    ours = FlatHooks(hooks("copilot", handler("copilot")))
    return [
        *_common_skill(),
        Target(hosts.Copilot.hook_files[0], JsonMerge([ours], header=_header("copilot"))),
        Target(hosts.Copilot.server_file, JsonMerge([_server()])),
    ]


def _cursor(project: Project, setup: Setup) -> list[Target]:
    # Cursor may start a server in any folder.
    server = _server(through_git(_server_script(), "-C", "${workspaceFolder}"))
    ours = FlatHooks(hooks("cursor", handler("cursor")))
    return [
        *_common_skill(),
        Target(hosts.Cursor.hook_files[0], _with_comments("cursor", ours)),
        Target(hosts.Cursor.server_file, JsonMerge([server], allows_comments=True)),
    ]


def _gemini(project: Project, setup: Setup) -> list[Target]:
    return _in_one_file(project, hosts.Gemini)


def _qwen(project: Project, setup: Setup) -> list[Target]:
    return _in_one_file(project, hosts.Qwen)


def _in_one_file(project: Project, host: type[hosts.Host]) -> list[Target]:
    entries: list[Entries] = [
        _guide_names(project, host),
        Hooks(hooks(host.name, handler(host.name))),
        _server(server_command() | _wiring()[host.name].get("server", {})),
    ]
    merge = _with_comments(host.name, *entries)
    return [*_common_skill(), Target(host.server_file, merge)]


def _guide_names(project: Project, host: type[hosts.Host]) -> Default:
    """A host with no guide of its own here is pointed to the one that the other hosts load."""
    own = host.guides[0]
    usual, wider = [own, "AGENTS.md"], [own, "AGENTS.md", "CLAUDE.md"]
    wanted = wider if _has_claude_md_alone(project) else usual
    is_needed = wanted != list(host.guides) and not os.path.exists(project.path(own))
    return Default(("context", host.guides_key), wanted if is_needed else None, [usual, wider])


def _opencode(project: Project, setup: Setup) -> list[Target]:
    host, command = hosts.OpenCode, server_command()
    fields = {"type": "local", "command": [command["command"], *command["args"]]}
    name = next((name for name in OPENCODE if os.path.exists(project.path(name))), OPENCODE[0])
    plugin = _bundled("templates/opencode-plugin.js")
    plugin = plugin.replace("CHANGING_TOOLS", _matchers(host, hosts.BEFORE)[0])
    plugin = plugin.replace("WATCHED_TOOLS", _matchers(host, hosts.AFTER)[0])
    return [
        *_common_skill(),
        Target(host.hook_files[0], WholeFile(plugin, LAUNCHER)),
        Target(name, _with_comments(host.name, Server(("mcp", SERVER), fields))),
    ]


def _with_comments(host: str, *entries: Entries) -> JsonMerge:
    return JsonMerge(entries, allows_comments=True, header=_header(host))


def _header(host: str) -> dict[str, object]:
    return dict(_wiring()["header"].get(host, {}))


def _server(fields: dict[str, Any] | None = None) -> Server:
    return Server(("mcpServers", SERVER), fields or server_command())


HOSTS: dict[str, Callable[[Project, Setup], list[Target]]] = {
    "claude": _claude,
    "codex": _codex,
    "copilot": _copilot,
    "cursor": _cursor,
    "gemini": _gemini,
    "opencode": _opencode,
    "qwen": _qwen,
}


def _shared(project: Project) -> list[Target]:
    ignored = f"{DATA_FOLDER}/\n{LOCAL_SETTINGS}\n{INDEX_PATH}\n"
    # A shell cannot run a script that git checked out with CRLF endings.
    line_endings = WholeFile("scripts/kg text eol=lf\n", "scripts/kg")
    found = [
        launcher(),
        Target(f"{SKILL_FOLDER}/.gitattributes", line_endings),
        Target(".gitignore", Block(_BEGIN, ignored + _exceptions(project), _END)),
        _agents_guide(project),
    ]
    if os.path.isfile(project.path(".npmignore")):  # npm then reads no .gitignore beside it.
        unpacked = f"{ignored}{SKILL_FOLDER}/\n{CODEX_SKILL_FOLDER}/\n"
        found.append(Target(".npmignore", Block(_BEGIN, unpacked, _END)))
    return found


def _exceptions(project: Project) -> str:
    """Lines that let git take our skill's folder, with the launcher, and nothing of the user's."""
    present = localfiles.read_text(project.path(".gitignore")).partition(_BEGIN)[2]
    lines = present.partition(_END)[0].splitlines()
    if earlier := [f"{line}\n" for line in lines if line.startswith(("!", "/"))]:
        return "".join(earlier)
    above = lineage(SKILL_FOLDER)[-2:0:-1]
    asked = [f"{folder}/" for folder in above]
    told = git.ask(project.root, "check-ignore", "-v", "--no-index", "--", *asked, LAUNCHER)
    # A local install's own lines are about to go.
    matches = (line for line in told.splitlines() if not re.search(r":\d+:!|exclude:\d+:/", line))
    ignored = [line.rpartition("\t")[2].rstrip("/") for line in matches]
    if LAUNCHER not in ignored or tree.is_ignored(project, ""):
        return ""
    opened = "".join(f"!/{folder}/\n/{folder}/*\n" for folder in above if folder in ignored)
    return f"{opened}!/{SKILL_FOLDER}/\n!/{SKILL_FOLDER}/**\n"


def _agents_guide(project: Project) -> Target:
    name = _guide_name(project)
    body = _bundled("templates/agents-block.md")
    node = Path(project.root, "CLAUDE.md")
    if node.is_file() and node.resolve() != Path(project.root, name).resolve():
        body += "Read `CLAUDE.md` too: it holds instructions for the whole project.\n"
    block = Block(GUIDE_BEGIN, f"\n{body}\n", GUIDE_END)
    is_generated = generated.is_guide(project, name, localfiles.read_text(project.path(name)))
    return Target(name, Withheld(block) if is_generated or _has_claude_md_alone(project) else block)


def _guide_name(project: Project) -> str:
    # A second spelling beside `agents.md` could not be checked out on macOS or Windows.
    return min(filter(is_guide, os.listdir(project.root)), default="AGENTS.md")


def _has_claude_md_alone(project: Project) -> bool:
    """Other hosts then fall back on it, until there is an AGENTS.md."""
    claude, agents = (Path(project.root, name) for name in ("CLAUDE.md", _guide_name(project)))
    if not claude.is_file() or claude.is_symlink() or agents.is_symlink():
        return False
    is_imported = "@AGENTS.md" in localfiles.read_text(str(claude))
    return not is_imported and nodes.is_blank(localfiles.read_text(str(agents)))


def _skill(folder: str, adapt: Callable[[str], str] = str) -> list[Target]:
    source = Path(BUNDLE, "skill")
    found = []
    for name in sorted(path.relative_to(source).as_posix() for path in source.rglob("*.md")):
        text = _bundled(f"skill/{name}")
        merge = WholeFile(text, text.partition("\n")[0])
        if name == "SKILL.md":
            merge = WholeFile(adapt(text), "scripts/kg")
        found.append(Target(f"{folder}/{name}", merge))
    return found


def _common_skill() -> list[Target]:
    """The one that every host but Claude Code loads."""
    return _skill(CODEX_SKILL_FOLDER, _without_variables)


def _without_variables(skill: str) -> str:
    """Those hosts fill in none, and a sandbox may keep a command from writing."""
    front, body = frontmatter.split_as_hosts(skill)
    kept = [line for line in front.splitlines() if line.startswith(("name:", "description:"))]
    body = body.replace("$ARGUMENTS", "what the user asked of this skill.")
    body = body.replace("${CLAUDE_SKILL_DIR}/scripts", f"<root>/{SKILL_FOLDER}/scripts")
    body = body.replace("${CLAUDE_SKILL_DIR}", f"<root>/{CODEX_SKILL_FOLDER}")
    return "\n".join(["---", *kept, "---", "", _bundled("templates/codex-skill.md")]) + body


def _server_script() -> str:
    return _one_line(_wiring()["server"]["script"])


def _one_line(script: str) -> str:
    return " ".join(script.splitlines())


@cache
def _wiring() -> dict[str, Any]:
    return tomllib.loads(_bundled("templates/wiring.toml"))


def _bundled(name: str) -> str:
    return Path(BUNDLE, name).read_text(encoding="utf-8")
