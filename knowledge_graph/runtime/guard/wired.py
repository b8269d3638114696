"""Whether a project's settings run our hook before a shell command, as early installs' do not."""

from knowledge_graph.runtime import fields, localfiles
from knowledge_graph.runtime.project import LAUNCHER, Project

ADVICE = "This project's hooks are from an older release, so checks stop nothing: run `kg install`."


def is_outdated(project: Project, files: tuple[str, ...]) -> bool:
    """Whether one host's `files` have hooks of ours, and that one is not among them."""
    wirings = [fields.mapping(localfiles.read_json(project.path(f)).get("hooks")) for f in files]
    for wiring in wirings:
        for group in fields.mappings(wiring.get("PreToolUse")):
            if "Bash" in str(group.get("matcher")) and LAUNCHER in str(group):
                return False
    return LAUNCHER in str(wirings)
