"""`uvx` and `pipx run` start us from a cache that they may empty, so an install first leaves it."""

import json
import subprocess
import sys
from importlib import metadata, util
from pathlib import Path

import knowledge_graph
from knowledge_graph.installer import machine

_DISTRIBUTION = "agent-knowledge-graph"


def holds_us() -> bool:
    """Both tools tag their caches. uv also tags each environment, so only those above it count."""
    prefix = Path(sys.prefix).resolve()
    is_installed = Path(knowledge_graph.BUNDLE).resolve().is_relative_to(prefix)
    is_lasting = prefix.parent == machine.pointer_file().parent.resolve()
    is_cached = any((folder / "CACHEDIR.TAG").is_file() for folder in prefix.parents)
    return is_installed and is_cached and not is_lasting


def run_outside(arguments: list[str]) -> int:
    """Install this very release for good, and run `kg` there. Returns its status."""
    script = Path(knowledge_graph.BUNDLE, "install.py")
    return subprocess.call([sys.executable, "-I", script, "--from", _requirement(), *arguments])


def _requirement() -> str:
    installed = metadata.distribution(_DISTRIBUTION)
    name = f"{_DISTRIBUTION}[semantic]" if util.find_spec("onnxruntime") else _DISTRIBUTION
    origin = json.loads(installed.read_text("direct_url.json") or "{}")
    if not origin:
        return f"{name}=={installed.version}"
    if repository := origin.get("vcs_info"):
        commit = f"{repository['vcs']}+{origin['url']}@{repository['commit_id']}"
        # Older pips refuse a name before an address that has no host.
        return commit if name == _DISTRIBUTION else f"{name} @ {commit}"
    return f"{name} @ {origin['url']}"
