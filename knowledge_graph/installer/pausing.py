"""One switch for everything that we capture or tell an agent, in all of a project's worktrees."""

import os
from contextlib import suppress

from knowledge_graph.core import changes
from knowledge_graph.installer import rewriting
from knowledge_graph.runtime import localfiles
from knowledge_graph.runtime.project import Project


def pause(project: Project) -> None:
    project.make_data_folder()
    first, *spares = project.pause_files()
    localfiles.replace(first, "")
    for spare in spares:
        with suppress(OSError):  # A sandbox may keep git's folder read-only.
            localfiles.replace(spare, "")
    # The host loads this file by itself. The next refresh after the pause writes it again.
    changes.apply(project, rewriting.node_index_removal(project))


def resume(project: Project) -> None:
    for path in filter(os.path.lexists, reversed(project.pause_files())):
        os.unlink(path)
