"""What changes together."""

from knowledge_graph.catalog import rule_index
from knowledge_graph.core import index
from knowledge_graph.entries import nodes
from knowledge_graph.mining import cochange, prediction
from knowledge_graph.runtime.knowledge import rules
from knowledge_graph.runtime.prediction import predict_evidence
from knowledge_graph.runtime.project import Project

from .binding import READS, Tool, capped

_PREDICTIONS = 5


def kg_predict(project: Project, file_path: str) -> str:
    """The modules and files likely to change along with this file, with confidence and evidence."""
    path = nodes.resolve(project, file_path)
    with index.current(project, rule_index.PART, *prediction.PARTS) as db:
        report = prediction.report(project, db, [path])
        lines = [report["note"]] if "note" in report else []
        for level in ("modules", "files"):
            lines += [f"{level.capitalize()}:"] * bool(report[level])
            for each in report[level][:_PREDICTIONS]:
                cited = "".join(f"; see {node}:1" for node in rules.nodes_of(db, each["path"]))
                why = predict_evidence.about(path, each["evidence"])
                lines.append(f"- {each['path']} {each['confidence']:.0%}: {why}{cited}")
    return "\n".join(lines)


def kg_cochange(project: Project, limit: int = 10) -> str:
    """The pairs of modules, and of files, that most steadily change together."""
    with index.current(project, cochange.PART) as db:
        modules = cochange.steady_pairs(db, "module", max(1, limit))
        files = cochange.steady_pairs(db, "file", max(1, limit))
    if not (modules or files):
        return f"No steady pairs yet. A pair must change together {cochange.MIN_TOGETHER} times."
    lines = []
    for title, pairs in (("Modules:", modules), ("Files:", files)):
        lines += [title, *map(_pair_line, pairs)] if pairs else []
    return capped(lines, "More pairs were left out. kg_predict gives those of one file.")


def _pair_line(pair: cochange.Pair) -> str:
    commits = f" ({', '.join(pair.commits[:2])})" if pair.commits else ""
    return f"- {pair.path} → {pair.partner}: {pair.together} of {pair.total} changes{commits}"


TOOLS: tuple[Tool, ...] = ((kg_predict, READS), (kg_cochange, READS))
