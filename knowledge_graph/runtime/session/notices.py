"""Lines for the user that wait for a session's next hook: only a hook can show one."""

from __future__ import annotations

import os

from knowledge_graph.runtime import agentstate, localfiles

TYPE_CHECKING = False
if TYPE_CHECKING:
    from knowledge_graph.runtime.project import Project


def leave(project: Project, session: str, line: str) -> None:
    project.make_data_folder(agentstate.FOLDER)
    localfiles.append_lines(agentstate.path_of(project, session, "notices"), [line])


def take(project: Project, session: str) -> list[str]:
    path = agentstate.path_of(project, session, "notices")
    if lines := localfiles.read(path).decode("utf-8", "replace").splitlines():
        os.unlink(path)
    return lines
