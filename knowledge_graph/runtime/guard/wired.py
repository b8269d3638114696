"""Whether a project's settings run our hook before a shell command, as early installs' do not."""

from knowledge_graph.runtime import localfiles
from knowledge_graph.runtime.project import LAUNCHER, Project

ADVICE = "This project's hooks are from an older release, so checks stop nothing: run `kg install`."


def is_outdated(project: Project, files: tuple[str, ...]) -> bool:
    """Whether one host's `files` have hooks of ours, and that one is not among them."""
    wirings = [localfiles.read_json(project.path(file)).get("hooks") for file in files]
    for wiring in wirings:
        groups = wiring.get("PreToolUse") if isinstance(wiring, dict) else None
        for group in map(str, groups if isinstance(groups, list) else ()):
            if "Bash" in group and LAUNCHER in group:
                return False
    return LAUNCHER in str(wirings)
