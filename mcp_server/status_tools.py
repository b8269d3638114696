"""Where things stand."""

from knowledge_graph.catalog import rule_index
from knowledge_graph.core import index
from knowledge_graph.core.phrases import minute
from knowledge_graph.mining import activity, history
from knowledge_graph.runtime.project import Project
from knowledge_graph.runtime.session import brief
from knowledge_graph.tasks import status

from .binding import READS, Tool

_BLIND_SPOTS = 15


def kg_status(project: Project) -> str:
    """What this project's nodes cover, its busiest modules, and whether the hooks work."""
    report = status.report(project)
    lines = [f"{report['project']}: {status.headline(report)}", *status.warnings(report)]
    if busiest := status.busiest(report):
        lines += [f"{status.BUSIEST}:", *map(_module_line, busiest)]
    lines += [f"Asked, and not covered: {topic['question']}" for topic in report["unanswered"]]
    event, fault = report["last_event"], report["last_fault"]
    lines.append(f"Injected: {status.injected(report)}.")
    lines.append(f"Last event: {minute(event['t']) if event else 'none'}.")
    if fault:
        lines.append(f"Last fault: {minute(fault['t'])} {fault['where']}: {fault['error']}")
    return "\n".join(lines)


def kg_recent_work(project: Project) -> str:
    """Work in progress: files edited lately, uncommitted changes and the last failures."""
    return brief.build(project, names=brief.WORK_SECTIONS) or "No work in progress."


def kg_blind_spots(project: Project) -> str:
    """Modules that are often changed or broken and have no node, busiest first."""
    with index.current(project, rule_index.PART, history.PART) as db:
        found = activity.blind_spots(activity.of_modules(project, db))
    lines = list(map(_module_line, status.described(found[:_BLIND_SPOTS])))
    rest = [f"And {len(found) - len(lines)} quieter ones."] if len(found) > len(lines) else []
    return "\n".join(lines + rest) or "No blind spots: no busy module lacks a node."


def _module_line(module: status.ModuleReport) -> str:
    node = f"; see {module['node']}:1" if module["node"] else ""
    return f"- {module['module']}: {status.evidence(module)}{node}"


TOOLS: tuple[Tool, ...] = ((kg_status, READS), (kg_recent_work, READS), (kg_blind_spots, READS))
