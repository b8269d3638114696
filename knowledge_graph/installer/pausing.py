"""One switch for everything that we capture or tell an agent, in all of a project's worktrees."""

import os
from pathlib import Path

from knowledge_graph.core import changes
from knowledge_graph.installer import rewriting
from knowledge_graph.runtime import localfiles
from knowledge_graph.runtime.project import PAUSED_FILE, Project


def pause(project: Project) -> None:
    localfiles.replace(os.path.join(project.make_data_folder(), PAUSED_FILE), "")
    # The host loads this file by itself. The next refresh after the pause writes it again.
    changes.apply(project, rewriting.node_index_removal(project))


def resume(project: Project) -> None:
    Path(project.data, PAUSED_FILE).unlink(missing_ok=True)
