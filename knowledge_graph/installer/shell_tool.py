"""Switching from the shell tool hilyfux/knowledge-graph: its wiring goes, what it learned stays."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from knowledge_graph.core.files import TextFile
from knowledge_graph.installer import json_merge
from knowledge_graph.installer.jsontext import Document
from knowledge_graph.installer.text_merge import WholeFile, Without, without_gap
from knowledge_graph.installer.wiring import LOCAL_SETTINGS, SERVER, SETTINGS, SKILL_FOLDER, Target
from knowledge_graph.runtime import events, jsonio, localfiles
from knowledge_graph.runtime.project import Project
from knowledge_graph.runtime.text import masking

_NAMES = "analyze context guard infer mcp-server prompt-trigger track version"
_SCRIPTS = [f"{SKILL_FOLDER}/scripts/{name}.sh" for name in _NAMES.split()]
# Its first versions shared a folder with the user's scripts, under names that anyone might pick.
_EARLY_NAMES = (
    "inject-graph-context inject-resume-context inject-subagent-context on-compact on-stop "
    "pre-analyze scan-project track-activity track-failure track-instructions"
)
_EARLY_SCRIPTS = [f".claude/scripts/{name}.sh" for name in _EARLY_NAMES.split()]
_EARLY_SIGNATURE = re.compile(rb"graph-(events|analysis|scan|changelog)|knowledge.graph", re.I)
_INDEX_IMPORT = re.compile(
    r"^@(\.knowledge-graph|\.claude/skills/knowledge-graph/data)/knowledge-index\.md[ \t\r]*$\n?",
    re.M,
)
_EARLIER_LOGS = (
    ".claude/graph-events-archive.jsonl",
    ".claude/graph-events.jsonl",
    f"{SKILL_FOLDER}/data/graph-events.jsonl",
    ".knowledge-graph/graph-events-archive.jsonl",
)
_RECEIPT = "version.json"


def is_installed(project: Project) -> bool:
    return bool(_scripts(project))


def removal(project: Project) -> list[Target]:
    """Targets whose merge takes the tool out, and leaves files that lack it as they are."""
    scripts = _scripts(project)
    wiring = Without(_Wiring([*_SCRIPTS, *scripts]))
    targets = [Target(path, wiring) for path in (SETTINGS, LOCAL_SETTINGS, ".mcp.json")]
    targets.append(Target(f"{SKILL_FOLDER}/SKILL.md", Without(WholeFile("", "scripts/analyze.sh"))))
    if scripts:
        targets.append(Target(".claude/CLAUDE.md", Without(_IndexImport())))
        whole = Without(WholeFile("", ""))
        targets += [Target(path, whole) for path in (*scripts, f"{SKILL_FOLDER}/VERSION")]
    return targets


def left_events(project: Project) -> bool:
    """Also true for a teammate who pulled the switch, and whose log is still the tool's."""
    return is_installed(project) or os.path.isfile(os.path.join(project.data, _RECEIPT))


def adopt_events(project: Project) -> None:
    """Gather its logs into ours, which has the same name and form. It never masked secrets."""
    folder = project.make_data_folder()
    os.chmod(folder, 0o700)
    localfiles.replace(os.path.join(folder, ".gitignore"), "*\n")
    current = _masked_lines(events.log_path(project))
    known = set(map(_identity, current))
    logs = [project.path(path) for path in _EARLIER_LOGS if project.relative(path) == path]
    found = [line for log in logs for line in _masked_lines(log)]
    earlier = [line for line in found if _identity(line) not in known]
    if lines := earlier + current:
        localfiles.replace(events.log_path(project), "\n".join(lines) + "\n")
    Path(folder, _RECEIPT).unlink(missing_ok=True)


def _identity(line: str) -> str:
    """What tells an event from others. Masking may have changed its error and its spacing."""
    event = events.parse(line.encode())
    return jsonio.dumps(event | {"err": ""}) if event else line


def _masked_lines(log: str) -> list[str]:
    return [_masked(line) for line in localfiles.read(log).splitlines()]


def _masked(line: bytes) -> str:
    event = events.parse(line)
    error = str(event.get("err", "")) if event else ""
    if event and (masked := masking.mask(error)) != error:
        return jsonio.dumps(event | {"err": masked})
    return line.decode("utf-8", "replace")


def _scripts(project: Project) -> list[str]:
    early = [p for p in _EARLY_SCRIPTS if _EARLY_SIGNATURE.search(localfiles.read(project.path(p)))]
    found = [path for path in _SCRIPTS if os.path.isfile(project.path(path))]
    return found + (early if ".claude/scripts/track-activity.sh" in early else [])


@dataclass(frozen=True)
class _Wiring:
    scripts: list[str]

    def remove(self, file: TextFile) -> str:
        # A file without the tool is not ours to find fault with: its host may not be wanted.
        if not self._runs_script(file.text):
            return file.text
        document = Document(file.text, file.newline)
        json_merge.remove_handlers(document, self._runs_script)
        # The entry goes whole: its `env` holds one person's absolute path.
        if self._runs_script(str(document.get(("mcpServers", SERVER)))):
            document.remove(("mcpServers", SERVER))
        return document.text if document.get(()) else ""

    def _runs_script(self, command: str) -> bool:
        return any(script in command for script in self.scripts)


class _IndexImport:
    """The line never loaded anything, and a file that holds only it hides AGENTS.md."""

    def remove(self, file: TextFile) -> str:
        found = _INDEX_IMPORT.search(file.text)
        if not found:
            return file.text
        return without_gap(file.text[: found.start()]) + file.text[found.end() :]
