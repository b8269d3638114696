"""The checkout that the calling agent works in. It may have entered a worktree since we started."""

import os

from knowledge_graph.runtime import events, localfiles
from knowledge_graph.runtime.project import Project
from knowledge_graph.sessions import catalog


def of_agent(project: Project, path: str) -> Project:
    """The one that holds `path` if that is absolute, or else where the agent last worked."""
    place = project.locate(path) if path else None
    if place and (os.path.isabs(path) or place[0].root != project.root):
        return place[0]
    session = catalog.asking_session()
    # A subagent's worktree goes when the subagent ends, so its work says nothing of the caller.
    own = [e for e in events.recent(project) if (e.get("s"), e.get("a", "")) == (session, "")]
    return _named(project, str(own[-1].get("w", ""))) if session and own else project


def _named(project: Project, worktree: str) -> Project:
    # An agent that was started in a worktree only looks into the main checkout.
    if worktree in ("", project.worktree) or not project.git_root:
        return project
    pointer = os.path.join(project.shared_git_folder or "", "worktrees", worktree, "gitdir")
    link = os.path.join(os.path.dirname(pointer), localfiles.read_text(pointer).strip())
    place = project.locate(os.path.dirname(link) + project.root[len(project.git_root) :])
    return place[0] if place else project
