"""Bringing the whole index up to date."""

import os
from collections.abc import Callable

from knowledge_graph.catalog import overview, rule_index
from knowledge_graph.core import config, index, memo
from knowledge_graph.freshness import marking
from knowledge_graph.lifecycle import recurring_errors
from knowledge_graph.mining import bursts, calibration, history, imports
from knowledge_graph.runtime import lookup
from knowledge_graph.runtime.project import Project
from knowledge_graph.runtime.upkeep import background
from knowledge_graph.search import (
    embedding_step,
    node_source,
    query,
    repository_search,
)
from knowledge_graph.sessions import steps
from knowledge_graph.sharing.packs import offers
from knowledge_graph.tasks import commit_reading, expired_data, parked_indexes, proposals, remasking

# What hooks need most comes first. Each text is shown while its part is being updated.
STEPS: tuple[tuple[str, index.Part], ...] = (
    ("Reading nodes", rule_index.PART),
    ("Listing nodes", overview.PART),
    ("Masking what is stored", remasking.PART),
    ("Reading git history", history.PART),
    ("Learning from edits", bursts.PART),
    *(("Indexing for search", part) for part in query.PARTS),
    ("Reading docs and comments", repository_search.TEXTS),
    ("Reading commits and fixes", commit_reading.PART),
    ("Reading commits and fixes", repository_search.COMMITS),
    ("Reading imports", imports.PART),
    ("Testing predictions on this history", calibration.PART),
    ("Checking rules against the code", marking.PART),
    ("Looking for rules in history", proposals.HISTORY),
    ("Looking for solved errors that recur", recurring_errors.PART),
    ("Looking for failures that recur", recurring_errors.FAILURES),
    ("Reading packs", offers.PART),
    ("Reading past sessions", steps.READING),
    ("Learning from past sessions", steps.HARVESTING),
    ("Indexing for search", embedding_step.PART),
)
# Parts without tables, whose work need not be done again when a parked index comes back.
_LASTING = (node_source.PART, proposals.HISTORY)


def refresh(project: Project, on_step: Callable[[str], None] = lambda _: None) -> None:
    """Return when the index is current. `on_step` hears each of STEPS as it starts."""
    inputs = background.inputs(project)
    config.load(project)
    if not os.path.exists(project.refreshed_path):  # Interrupted, or a hook met damage.
        index.discard_if_damaged(project)
    # Damage or a new schema, found at a late step, starts the index over without the earlier ones.
    if not _run_steps(project, on_step):
        _run_steps(project, lambda _: None)
    expired_data.tidy(project)
    parked_indexes.remove_old(project)
    background.note_refreshed(project, inputs)


def _run_steps(project: Project, on_step: Callable[[str], None]) -> bool:
    """Whether every part is built at the end."""
    with memo.one_pass():
        parts = index.with_needs(tuple(part for _, part in STEPS))
        parked_indexes.follow_head(project, parts, _LASTING)
        for label, part in STEPS:
            on_step(label)
            with index.current(project, part):
                pass
    with index.current(project) as db:
        return all(lookup.has_part(db, part.name) for _, part in STEPS)
