"""What a host needs from the user before it runs our entries. The answers are theirs to give."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from knowledge_graph.core.errors import UserError
from knowledge_graph.core.files import read_text
from knowledge_graph.installer.jsontext import Document, Keys
from knowledge_graph.runtime import fields, hosts
from knowledge_graph.runtime.project import Project

_NO_HOOKS: tuple[str, ...] = ("disableAllHooks",)
_TRUSTED = "the project is trusted"
_UNTRUSTED = "does not trust this project yet, so it loads neither our server nor our hooks"


@dataclass(frozen=True)
class Step:
    """One that is done has no remedy."""

    detail: str
    remedy: str = ""


def steps(project: Project, host: str) -> Iterator[Step]:
    """None for a host that this user has never started, or that asks for nothing."""
    folder = _folder(host)
    if not folder.is_dir():
        return
    if host == "copilot":
        yield _trust_step(host, _copilot_trusts(project, folder))
    elif host in ("gemini", "qwen"):
        yield _trust_step(host, _listed_as_trusted(project, folder, by_default=host == "gemini"))
        yield from _switched_off(project, host, folder)
    if host == "qwen":
        remedy = "If it lists knowledge-graph as pending, run `qwen mcp approve knowledge-graph`."
        yield Step("starts a project's server only once you approve it", remedy)
    if host == "cursor":
        detail = "runs a project's hooks only in a trusted workspace, which we cannot check"
        yield Step(detail, "Trust the workspace, and switch the server on in its MCP settings.")


def _folder(host: str) -> Path:
    if named := os.environ.get({"copilot": "COPILOT_HOME", "qwen": "QWEN_HOME"}.get(host, "")):
        return Path(named)
    home = os.environ.get("GEMINI_CLI_HOME") if host == "gemini" else ""
    return Path(home or Path.home(), f".{host}")


def _trust_step(host: str, is_trusted: bool) -> Step:
    if is_trusted:
        return Step(_TRUSTED)
    return Step(_UNTRUSTED, f"Start `{host}` at the top of this project, and trust the folder.")


def _copilot_trusts(project: Project, folder: Path) -> bool:
    listed = _setting(folder / "config.json", ("trustedFolders",))
    trusted = map(fields.text, listed) if isinstance(listed, list) else []
    return any(_holds(Path(each), project) for each in trusted)


def _listed_as_trusted(project: Project, folder: Path, by_default: bool) -> bool:
    """The entry nearest to the project decides. `by_default` is whether the host asks at all."""
    is_asking = _setting(folder / "settings.json", ("security", "folderTrust", "enabled"))
    if not (by_default if is_asking is None else is_asking):
        return True
    entries = fields.mapping(_setting(folder / "trustedFolders.json", ()))
    for path in sorted(entries, key=len, reverse=True):
        reach = Path(path).parent if entries[path] == "TRUST_PARENT" else Path(path)
        if _holds(reach, project):
            return entries[path] in ("TRUST_FOLDER", "TRUST_PARENT")
    return False


def _switched_off(project: Project, host: str, folder: Path) -> Iterator[Step]:
    keys, off = (("hooksConfig", "enabled"), False) if host == "gemini" else (_NO_HOOKS, True)
    for path in (Path(project.root, hosts.HOSTS[host].hook_files[0]), folder / "settings.json"):
        if (value := _setting(path, keys)) is off:
            yield Step("has all hooks switched off", f'Remove "{".".join(keys)}" from {path}.')
        if value is not None:
            return


def _holds(folder: Path, project: Project) -> bool:
    return folder.is_absolute() and Path(project.root).is_relative_to(os.path.realpath(folder))


def _setting(path: Path, keys: Keys) -> Any:
    try:
        return Document(read_text(path).readable, allows_comments=True).get(keys)
    except (UserError, ValueError, RecursionError):
        return None
