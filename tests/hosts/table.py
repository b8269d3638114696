"""The table in docs/hosts.md, which has to say what the real clients do."""

from pathlib import Path

from knowledge_graph.runtime.hosts import HOSTS

_PAGE = Path(__file__).parents[2] / "docs/hosts.md"


def column(host):
    section = _PAGE.read_text(encoding="utf-8").split("\n## ")[1]
    lines = section.splitlines()
    rows = [line[2:-2].split(" | ") for line in lines if line.startswith("| ")]
    at = rows[0].index(HOSTS[host].title)
    return {row[0]: row[at] for row in rows[2:]}
