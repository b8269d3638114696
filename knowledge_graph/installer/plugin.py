"""This repository as a Claude Code plugin and marketplace, made from the one wiring.

python -m knowledge_graph.installer.plugin
"""

import json
from pathlib import Path
from typing import Any

from knowledge_graph import BUNDLE, __version__
from knowledge_graph.core.files import write_whole
from knowledge_graph.installer import wiring

_SCRIPT = "${CLAUDE_PLUGIN_ROOT}/skill/scripts/kg"
_ABOUT = {
    "name": wiring.SERVER,
    "description": "Memory for coding agents that lives in the repository",
}
_AUTHOR = {"name": "The knowledge-graph project"}


def manifests() -> dict[str, str]:
    """Each file's text, by its path in this repository."""
    marketplace = _ABOUT | {"owner": _AUTHOR, "plugins": [_ABOUT | {"source": "./"}]}
    documents = {"plugin": _plugin(), "marketplace": marketplace}
    return {
        f".claude-plugin/{name}.json": json.dumps(document, indent=2) + "\n"
        for name, document in documents.items()
    }


def _plugin() -> dict[str, Any]:
    handler = {"type": "command", "command": f'(set hook claude; . "{_SCRIPT}"); exit 0'}
    hooks: dict[str, list[object]] = {}
    for hook in wiring.hooks("claude", handler):
        hooks.setdefault(hook.event, []).append(hook.group)
    server = wiring.through_git(f'exec sh "{_SCRIPT}" mcp')
    return _ABOUT | {
        "version": __version__,
        "author": _AUTHOR,
        "license": "MIT",
        "skills": ["./skill"],
        "hooks": hooks,
        "mcpServers": {wiring.SERVER: server},
    }


if __name__ == "__main__":
    for path, text in manifests().items():
        write_whole(Path(BUNDLE, path), text.encode())
