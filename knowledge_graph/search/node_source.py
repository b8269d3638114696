"""Nodes as documents: each rule is a passage, and a node is also known by the files below it."""

import sqlite3
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterator

from knowledge_graph.catalog import rule_index
from knowledge_graph.core import index, tree, tree_changes
from knowledge_graph.documents import store
from knowledge_graph.entries.model import Entry
from knowledge_graph.mining import gitlog
from knowledge_graph.runtime.knowledge.rules import RULES_FOLDER
from knowledge_graph.runtime.project import ROOT_MODULE, Project, lineage, module_of
from knowledge_graph.search import skill_source

_BATCH = 200


def _update(project: Project, db: sqlite3.Connection) -> None:
    rows = db.execute(
        "SELECT path, module, stamp || ':' || (SELECT count(*) FROM entries e"
        " WHERE e.path = nodes.path AND status = 'admitted') FROM nodes WHERE text > ''"
    ).fetchall()
    below = _files_by_node(project, {module for _, module, _ in rows} - {ROOT_MODULE})
    files = {path: below.get(module, []) for path, module, _ in rows}
    wanted = {path: f"{stamp}:{zlib.crc32(ascii(files[path]).encode())}" for path, _, stamp in rows}
    stored = store.stamps(db, "node")
    changed = sorted({path for path, _ in wanted.items() ^ stored.items()})
    for start in range(0, len(changed), _BATCH):
        with index.writing(db):
            for path in changed[start : start + _BATCH]:
                store.remove(db, "node", path)
                if path in wanted:
                    store.put(db, _document(db, path, wanted[path], files[path]))


def _files_by_node(project: Project, modules: Collection[str]) -> dict[str, list[str]]:
    """Each module's files, relative to it, less those that have a nearer node."""
    owners: dict[str, str] = {}
    found = defaultdict(list)
    for path in tree.files(project) if modules else ():
        folder = module_of(path)
        if folder not in owners:
            owners[folder] = next((each for each in lineage(folder) if each in modules), "")
        if owner := owners[folder]:
            found[owner].append(path[len(owner) + 1 :])
    return found


def _document(db: sqlite3.Connection, path: str, stamp: str, files: list[str]) -> store.Document:
    module, text = db.execute("SELECT module, text FROM nodes WHERE path = ?", (path,)).fetchone()
    scope = [row[0] for row in db.execute("SELECT module FROM module_nodes WHERE via = ?", (path,))]
    skill = skill_source.header(path, text)
    title = path[len(RULES_FOLDER) : -len(".md")] if path.startswith(RULES_FOLDER) else module
    return store.Document(
        "node",
        path,
        _passages(text, module, rule_index.select(db, "path = ?", path), skill),
        path,
        title=skill.name if skill else title,
        names=[skill.description] if skill else [each for each in scope if each != module],
        files=files,
        labels=[*store.path_labels(scope), *(["kind:skill"] if skill else [])],
        stamp=stamp,
        data={"skill": skill.name} if skill else {},
    )


def _passages(
    text: str, module: str, rules: list[Entry], skill: skill_source.Header | None
) -> Iterator[store.Passage]:
    from knowledge_graph.documents import blocks  # markdown-it loads slowly.

    if skill:
        yield skill.passage
    waiting, heading = rules[::-1], ""
    for block in blocks.split(text):
        heading = block.text if block.kind == "heading" else heading
        if block.kind == "code" and block.text.strip():
            fenced = block.end - block.start > block.text.count("\n")
            yield store.Passage(block.text, block.start + 1 + fenced, context=heading)
        while waiting and waiting[-1].line <= block.end:
            if (rule := waiting.pop()).status == "admitted":
                yield _rule_passage(rule, heading)
        # A heading is searched with the rules under it, and alone only if it has none.
        is_alone = block.kind == "heading" and not (waiting and waiting[-1].line <= block.end + 2)
        # A title that repeats the folder's name would be the excerpt, and say nothing.
        if is_alone and not (waiting and f"/{module}".endswith(f"/{block.text.strip('`')}")):
            yield store.Passage(block.text, block.start + 1)


def _rule_passage(rule: Entry, heading: str) -> store.Passage:
    from knowledge_graph.entries import prose

    # Under a "Prohibitions" heading a rule may name the act alone, and would read as advice.
    unmarked = rule.section == "prohibition" and not prose.forbids(rule.text)
    return store.Passage(
        f"Prohibited: {rule.text}" if unmarked else rule.text,
        rule.line,
        rule.id,
        context=heading,
        labels=["kind:rule", f"category:{rule.section}"],
        weight=1 if rule.origin in ("prose", "stated") else store.INFERRED,
    )


def _fingerprint(project: Project, db: sqlite3.Connection) -> str:
    """Listing every file is too slow for each query, so new names wait for their commit."""
    return f"{index.fingerprint_of(db, rule_index.PART)} {gitlog.head(project)}"


def _only_edited(project: Project, db: sqlite3.Connection, before: str) -> bool:
    """Whether the nodes are as they were, and the commits since added and removed no file."""
    entries, _, commit = before.rpartition(" ")
    if entries != index.fingerprint_of(db, rule_index.PART):
        return False
    changed = tree_changes.committed(project, commit)
    return changed is not None and set(changed.values()) <= {"M"}


_NEEDS = (store.PART, rule_index.PART)
PART = index.Part("node documents", "", _fingerprint, _update, _NEEDS, _only_edited)
