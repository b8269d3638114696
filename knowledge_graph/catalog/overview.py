"""The always-loaded index of nodes: one line each, within a fixed budget."""

import os
import sqlite3
import time
from contextlib import suppress

from knowledge_graph.catalog import check_list, rule_index
from knowledge_graph.core import index, journal
from knowledge_graph.core.phrases import counted
from knowledge_graph.runtime import localfiles
from knowledge_graph.runtime.knowledge.rules import INDEX_PATH, RULES_FOLDER, is_local
from knowledge_graph.runtime.project import LAUNCHER, ROOT_MODULE, Project
from knowledge_graph.runtime.text import tokens

BUDGET = 500

_HEADING = "# Knowledge index\nBefore changing a module, read its node.\n"
_SUMMARY_TOKENS = 10
# Nodes that forbid something go first, and then those nearest to the root, which cover the most.
_NODES = """
SELECT nodes.path, nodes.module, summary,
    count(*) FILTER (WHERE section = 'prohibition') AS prohibitions, count(id) AS rules
FROM nodes LEFT JOIN entries ON entries.path = nodes.path AND status = 'admitted'
WHERE nodes.text > ''
GROUP BY nodes.path HAVING rules > 0
ORDER BY prohibitions = 0, length(nodes.path) - length(replace(nodes.path, '/', '')), nodes.path
"""


def text(db: sqlite3.Connection) -> str:
    """Empty if there are no nodes."""
    lines = [_line(row) for row in db.execute(_NODES) if _is_listed(row["path"], row["module"])]
    if not lines:
        return ""
    shown = tokens.fitting(lines, BUDGET - tokens.estimate(_HEADING + _more(len(lines))))
    rest = _more(len(lines) - len(shown)) if shown != lines else ""
    return _HEADING + "".join(f"{line}\n" for line in sorted(shown)) + rest


def _is_listed(path: str, module: str) -> bool:
    """Not what is always loaded, nor a skill, nor what was written for another host."""
    if path.startswith(f"{RULES_FOLDER}/"):
        return module != ROOT_MODULE
    is_guide = path.lower().endswith(("claude.md", "agents.md", "skill.md", ".rules.md"))
    return is_guide and not is_local(path) and not path.startswith((".claude/", ".agents/"))


def _more(count: int) -> str:
    return f"{count} more: search them with `kg_query`.\n"


def _line(node: sqlite3.Row) -> str:
    # An `@` outside backticks would import a file, and a title is anyone's text.
    summary = tokens.shorten(node["summary"].replace("@", "").replace("`", ""), _SUMMARY_TOKENS)
    is_news = summary.lower() not in node["module"].lower() and summary != "Project rules"
    count, noun = (
        (node["prohibitions"], "prohibition") if node["prohibitions"] else (node["rules"], "rule")
    )
    about = f"{summary}, " if is_news else ""
    return f"- `{' '.join(node['path'].split())}`: {about}{counted(count, noun)}"


def _is_wanted(project: Project) -> bool:
    """Only an installed project has git ignore the file."""
    is_ours = project.relative(INDEX_PATH) == INDEX_PATH
    return is_ours and os.path.exists(project.path(LAUNCHER)) and not project.is_paused()


def _fingerprint(project: Project, db: sqlite3.Connection) -> str:
    path = project.path(INDEX_PATH)
    # Taken before the file is written, so "missing" must never count as up to date.
    stamp = localfiles.stamp(path) if os.path.exists(path) else time.time_ns()
    return f"{index.fingerprint_of(db, rule_index.PART)} {_is_wanted(project)} {stamp}"


def _update(project: Project, db: sqlite3.Connection) -> None:
    if not _is_wanted(project):
        return
    path, wanted = project.path(INDEX_PATH), text(db).encode()
    if not wanted:
        with suppress(FileNotFoundError):
            os.unlink(path)
    elif localfiles.read(path) != wanted:
        journal.write({path: wanted}, project)


# Whoever changes a rule updates this part, and with it all else that is read outside the index.
PART = index.Part("overview", "", _fingerprint, _update, needs=(rule_index.PART, check_list.PART))
