"""Search by meaning as well as by words, where that was asked for and can be had."""

import math
import sqlite3
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from knowledge_graph.core import config
from knowledge_graph.core.errors import UserError
from knowledge_graph.runtime.project import Project
from knowledge_graph.runtime.search.postings import Postings
from knowledge_graph.runtime.upkeep import background

if TYPE_CHECKING:
    from knowledge_graph.documents.embedding import Model
    from knowledge_graph.documents.nearest_vectors import Space
    from knowledge_graph.runtime.search.retrieval import Nearness

_WAIT_SECONDS = 3


class Meaning:
    """Embeddings for some stores. `notices` say so if there are none, or not yet all.

    `asked` waits until every passage has its vector. None leaves it to the `semantic` setting,
    under which a query embeds for a few seconds at most, and a refresh does the rest.
    """

    def __init__(
        self, project: Project, stores: Sequence[sqlite3.Connection], asked: bool | None = None
    ) -> None:
        self.notices: list[str] = []
        self._space: Space | None = None
        if not (config.of_user()["semantic"] if asked is None else asked):
            return
        try:
            model = model_for(project)
        except UserError as error:
            self.notices.append(f"Searched by words alone: {error}.")
            return
        from knowledge_graph.documents import nearest_vectors

        deadline = math.inf if asked else time.monotonic() + _WAIT_SECONDS
        self._space = nearest_vectors.Space(model, stores, deadline)
        if missing := self._space.missing:
            background.start(project)
            self.notices.append(f"{missing:,} passages count by words alone until `kg refresh`.")

    def to(self, question: str) -> "Callable[[Postings], Nearness] | None":
        """The `nearness` argument of `finding.find`."""
        return partial(self._space.near, question) if self._space and question.strip() else None


def model_for(project: Project) -> "Model":
    try:
        from knowledge_graph.documents import embedding

        return embedding.load(config.load(project)["semantic_model"])
    except ImportError as error:
        raise UserError(
            "search by meaning needs the `semantic` extra; `python3 install.py --semantic` adds it"
        ) from error
