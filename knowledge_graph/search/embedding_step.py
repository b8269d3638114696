"""What a refresh does for search by meaning: it embeds whatever is new."""

import math
import sqlite3
import time
from contextlib import ExitStack

from knowledge_graph.core import config, index
from knowledge_graph.core.errors import UserError
from knowledge_graph.documents import semantic, vectors
from knowledge_graph.runtime.project import Project
from knowledge_graph.search import query
from knowledge_graph.sessions import indexing, switch


def _fingerprint(project: Project, db: sqlite3.Connection) -> str:
    return str(time.time_ns()) if config.load(project)["semantic"] else "off"


def _update(project: Project, db: sqlite3.Connection) -> None:
    if not config.load(project)["semantic"]:
        return
    try:
        model = semantic.model_for(project)
    except UserError:
        return  # Each search says why it has words alone.
    with ExitStack() as stack:
        stores = stack.enter_context(query.opened(project)).notes.stores
        if switch.is_on(project):
            stores.append(stack.enter_context(indexing.opened(project)))
        for store in stores:
            vectors.fill(store, model.key, model.embed, math.inf)


PART = index.Part("embeddings", "", _fingerprint, _update)
