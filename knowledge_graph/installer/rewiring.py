"""Adding the hook that enforces rules with the first such rule, and removing it with the last."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from knowledge_graph.core.errors import UserError
from knowledge_graph.guard import enforcement
from knowledge_graph.runtime.project import LAUNCHER, Project


@contextmanager
def in_step(project: Project) -> Iterator[None]:
    """Around a change to rules. A face calls this: the library never runs the installer."""
    is_installed = os.path.isfile(project.path(LAUNCHER))
    was_needed = is_installed and enforcement.is_needed(project)
    yield
    if is_installed and enforcement.is_needed(project) != was_needed:
        from knowledge_graph.installer import install  # Slow to load, and rarely needed.

        try:
            install.install(project)
        except UserError as error:
            raise UserError(f"The rule was saved, but `kg install` has to run: {error}") from error
