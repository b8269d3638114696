"""What is said at a step where the host's model hears nothing waits for the next where it does."""

import os

from knowledge_graph.runtime import agentstate, hosts, localfiles

from .context import Context

_TELLING = (hosts.START, hosts.PROMPT, hosts.AFTER, hosts.FAILED)


def pass_on(context: Context) -> None:
    facts = context.facts
    path = agentstate.path_of(context.project, f"{facts.session}-{facts.agent}", "unheard")
    if facts.step in facts.host.unheard:
        if context.said:
            context.project.make_data_folder(agentstate.FOLDER)
            localfiles.append_lines(path, context.said)
            context.said = []
    elif facts.step in _TELLING:
        context.said[:0] = _take(path)


def _take(path: str) -> list[str]:
    """Of the hooks of parallel calls, only one gets to move the file."""
    taken = f"{path}.{os.getpid()}"
    try:
        os.rename(path, taken)
    except OSError:
        return []
    text = localfiles.read_text(taken)
    os.unlink(taken)
    return [text.rstrip("\n")]
