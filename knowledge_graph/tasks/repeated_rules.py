"""The rules that the user had to say again. Each time, the written rule had failed."""

from collections import Counter

from knowledge_graph.catalog import rule_index
from knowledge_graph.core import index
from knowledge_graph.core.phrases import counted
from knowledge_graph.entries import attached_checks
from knowledge_graph.entries.model import EntryJson
from knowledge_graph.eventlog import folded
from knowledge_graph.lifecycle import entry_messages
from knowledge_graph.runtime import events
from knowledge_graph.runtime.guard import checks
from knowledge_graph.runtime.project import Project


class Repeated(EntryJson):
    times: int


def counts(project: Project) -> Counter[str]:
    """By the rule's id."""
    return Counter(str(event.get("rule")) for event in folded.latest(project, events.REPEATED))


def unenforced(project: Project) -> list[Repeated]:
    """Those in force that nothing enforces yet, the most repeated first."""
    found: list[Repeated] = []
    attached = attached_checks.meta_by_id(project)
    with index.current(project, rule_index.PART) as db:
        for rule_id, times in counts(project).most_common():
            for rule in rule_index.select(db, "id = ? AND status = 'admitted'", rule_id)[:1]:
                twins = rule_index.select(db, "digest = ? AND status = 'admitted'", rule.digest)
                metas = [attached.get(twin.id, twin.meta) for twin in twins]
                if not any(checks.is_on(meta, "enforce") for meta in metas):
                    found.append({**rule.as_json(), "times": times})
    return found


def line(rule: Repeated) -> str:
    where = f"{rule['id']} ({entry_messages.place(rule)})"
    return f"Repeated {counted(rule['times'], 'time')}: {where}: {rule['text']}"
