"""Past commits that read like a question vote for the nodes above the files they changed."""

from __future__ import annotations

from knowledge_graph.runtime import jsonio
from knowledge_graph.runtime.project import lineage

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection

PART_NAME = "commit subjects"
VOTERS = 20
_ABSTAINING = 3


def shares(db: Connection, words: list[str]) -> dict[int, float]:
    """Each node's share of the vote, by document. The root's has none: it is above everything."""
    if not words:
        return {}
    voters = dict(
        db.execute(
            "SELECT rowid, bm25(subjects) AS score FROM subjects WHERE subjects MATCH ?"
            " ORDER BY score, rowid DESC LIMIT ?",
            (" OR ".join(f'"{word}"' for word in words), VOTERS),
        ).fetchall()
    )
    changed = db.execute(
        "SELECT DISTINCT commit_id, module FROM changes"
        " WHERE commit_id IN (SELECT value FROM json_each(?)) AND module NOT NULL",
        (jsonio.dumps(list(voters)),),
    ).fetchall()
    nearest = _nearest_nodes(db, {module for _, module in changed})
    # As if a few more had abstained, so that one stray commit cannot carry the vote.
    total = sum(score**2 for score in voters.values()) * (1 + _ABSTAINING / (len(voters) or 1))
    found: dict[int, float] = {}
    for commit, node in {(commit, node) for commit, module in changed for node in nearest[module]}:
        found[node] = found.get(node, 0) + voters[commit] ** 2 / total
    return found


def _nearest_nodes(db: Connection, modules: set[str]) -> dict[str, list[int]]:
    lineages = {module: lineage(module)[:-1] for module in modules}
    nodes: dict[str, list[int]] = {}
    for module, document in db.execute(
        "SELECT DISTINCT m.module, d.id FROM module_nodes m"
        " CROSS JOIN documents d ON d.kind = 'node' AND d.key = m.path"
        " WHERE m.module IN (SELECT value FROM json_each(?))",
        (jsonio.dumps(list({each for above in lineages.values() for each in above})),),
    ):
        nodes.setdefault(module, []).append(document)
    return {
        module: next((nodes[each] for each in above if each in nodes), [])
        for module, above in lineages.items()
    }
