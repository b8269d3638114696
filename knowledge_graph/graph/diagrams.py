"""A report as Mermaid, DOT or GraphML. Names and texts are data there, and never syntax."""

import re
from collections.abc import Callable

from knowledge_graph.graph.model import SYMMETRIC
from knowledge_graph.graph.reports import ItemReport, LinkReport, Report

_LABEL_LENGTH = 80
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")
# Mermaid reads a label as Markdown, and finds the word `direction` even between quotes.
_MERMAID_SYNTAX = re.compile(r"[^\w ./,'?!-]|_|^[\d -]|(?<=www)\.|(?<=direction) ")
_MERMAID_SHAPES = {"module": '[["{}"]]', "file": '["{}"]', "rule": '{{{{"{}"}}}}', "note": '("{}")'}
_DOT_SHAPES = {"module": "folder", "file": "box", "rule": "hexagon", "note": "note"}


def mermaid(report: Report) -> str:
    items, links = _drawn(report)
    lines = ["flowchart LR"]
    for key, item in items.items():
        label = _MERMAID_SYNTAX.sub(lambda found: f"#{ord(found[0])};", _label(item))
        lines.append(f"  {key}{_MERMAID_SHAPES[item['kind']].format(label)}")
    for source, target, link in links:
        solid, dotted = ("---", "-.-") if link["type"] in SYMMETRIC else ("-->", "-.->")
        line = dotted if link["origin"] == "inferred" else solid
        lines.append(f"  {source} {line}|{link['type']}| {target}")
    return "\n".join(lines)


def dot(report: Report) -> str:
    items, links = _drawn(report)
    lines = ["digraph knowledge {", "  rankdir=LR;"]
    for key, item in items.items():
        label = re.sub(r'["\\]', r"\\\g<0>", _label(item)).replace("&", "&amp;")
        lines.append(f'  {key} [label="{label}", shape={_DOT_SHAPES[item["kind"]]}];')
    for source, target, link in links:
        style = ", dir=none" * (link["type"] in SYMMETRIC)
        style += ", style=dashed" * (link["origin"] == "inferred")
        lines.append(f'  {source} -> {target} [label="{link["type"]}"{style}];')
    return "\n".join([*lines, "}"])


def graphml(report: Report) -> str:
    """With every field of the items and links, for tools such as Gephi."""
    import networkx as nx

    items, links = _drawn(report)
    network: nx.MultiDiGraph[str] = nx.MultiDiGraph()
    network.add_nodes_from((key, _fields(item)) for key, item in items.items())
    for number, (source, target, link) in enumerate(links):
        network.add_edge(source, target, f"e{number}", **_fields(link))
    return "\n".join(nx.generate_graphml(network))


FORMATS: dict[str, Callable[[Report], str]] = {"mermaid": mermaid, "dot": dot, "graphml": graphml}


def _drawn(report: Report) -> tuple[dict[str, ItemReport], list[tuple[str, str, LinkReport]]]:
    """The items under keys of our own, and the links between them."""
    items = {item["id"]: item for item in (*report.get("context", ()), *report["items"])}
    keys = {name: f"n{number}" for number, name in enumerate(items)}
    links = [k for k in report["links"] if k["source"] in keys and k["target"] in keys]
    return (
        {keys[name]: item for name, item in items.items()},
        [(keys[link["source"]], keys[link["target"]], link) for link in links],
    )


def _label(item: ItemReport) -> str:
    text = _UNPRINTABLE.sub(" ", item["label"])
    if len(text) <= _LABEL_LENGTH:
        return text
    is_path = item["kind"] in ("module", "file")
    return f"…{text[-_LABEL_LENGTH:]}" if is_path else f"{text[:_LABEL_LENGTH]}…"


def _fields(described: ItemReport | LinkReport) -> dict[str, object]:
    """GraphML has its own `id`, `source` and `target`."""
    return {
        "name" if key == "id" else key: _UNPRINTABLE.sub(" ", v) if isinstance(v, str) else v
        for key, v in described.items()
        if key not in ("source", "target", "via") and v != ""
    }
