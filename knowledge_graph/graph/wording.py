"""A report of the graph as lines of text, for people and for models."""

from collections.abc import Iterator

from knowledge_graph.graph.model import SYMMETRIC
from knowledge_graph.graph.reports import ItemReport, LinkReport, Report
from knowledge_graph.runtime.text import tokens

_LABEL_TOKENS = 24
_MEMBERS = 6
_NOTHING = {
    "neighbors": "Nothing is linked to it in that way.",
    "path": "No links lead from the one to the other.",
    "impact": "No known link carries a change from here.",
    "hubs": "Nothing is linked yet.",
    "bridges": "No item stands between two others.",
    "communities": "Nothing is linked yet.",
    "islands": "Everything is connected.",
    "duplicates": "No entry repeats another.",
    "conflicts": "No entry contradicts another.",
    "suggest": "No unconnected note resembles another.",
    "inferred": "No link follows from the others by the setting composition_rules.",
    "stated": "No link has been stated. `kg link A B --type T` states one.",
}


def lines(report: Report) -> list[str]:
    """The answer, without its notices."""
    if not report["total"]:
        return [_NOTHING[report["action"]]]
    if report["action"] == "path":
        return [named(report["items"][0]), *_steps(report)]
    if "groups" in report:
        found, shown = list(_groups(report)), len(report["groups"])
    elif report["action"] in ("neighbors", "impact", "hubs", "bridges"):
        found, shown = [_item(each, report) for each in report["items"]], len(report["items"])
    else:
        found, shown = list(_links(report)), len(report["links"])
    rest = report["total"] - shown
    return found + [f"…and {rest} more. Raise the limit to see them."] * (rest > 0)


def named(item: ItemReport) -> str:
    if item["kind"] in ("module", "file"):
        return f"{item['id']}{'/' * (item['kind'] == 'module')}"
    status = "" if item["status"] == "admitted" else f" ({item['status']})"
    return f'{item["id"]} "{tokens.shorten(item["label"], _LABEL_TOKENS)}"{status}'


def sentence(link: LinkReport) -> str:
    return f"{link['source']} {link['type']} {link['target']}"


def dated(link: LinkReport) -> str:
    start, end = link["valid_from"][:10], link["valid_until"][:10]
    return " ".join(filter(None, [start and f"from {start}", end and f"until {end}"]))


def _item(item: ItemReport, report: Report) -> str:
    if "pagerank" in item:
        return f"{named(item)}  PageRank {item['pagerank']:.4f}, degree {item['degree']}"
    if "betweenness" in item:
        about = "about " * report["estimated"]
        return f"{named(item)}  on {about}{item['betweenness']:.1%} of paths: {item['reason']}"
    start = report["start"]["id"]
    if report["action"] == "neighbors" and item["depth"] == 1:
        ends = {start, item["id"]}
        ties = (link for link in report["links"] if {link["source"], link["target"]} == ends)
        return f"{named(item)}  {'; '.join(_arrow(k, start) + _why(k) for k in ties)}"
    chain, here = [], start
    for link in item["via"]:
        chain.append(_arrow(link, here))
        here = link["target"] if link["source"] == here else link["source"]
        chain += [here] * (here != item["id"])
    score = f"{item['score']:.2f}  " * (report["action"] == "impact")
    return f"{score}{named(item)}  {' '.join(chain)}{_why(item['via'][-1])}"


def _steps(report: Report) -> Iterator[str]:
    items = report["items"]
    for before, link, item in zip(items, report["links"], items[1:], strict=False):
        yield f"  {_arrow(link, before['id'])} {named(item)}{_why(link)}"


def _arrow(link: LinkReport, start: str) -> str:
    """Points as the link does, when read from `start`."""
    if link["type"] in SYMMETRIC:
        return f"-{link['type']}-"
    return f"-{link['type']}->" if link["source"] == start else f"<-{link['type']}-"


def _why(link: LinkReport) -> str:
    return f" ({link['reason']})" if link["reason"] else ""


def _groups(report: Report) -> Iterator[str]:
    items = {item["id"]: item for item in report["items"]}
    for group in report["groups"]:
        members = ", ".join(named(items[name]) for name in group["members"][:_MEMBERS])
        yield f"{group['size']:>4}  {members}{', …' * (group['size'] > _MEMBERS)}"


def _links(report: Report) -> Iterator[str]:
    items = {item["id"]: item for item in report["items"]}
    for link in report["links"]:
        source, target = (
            named(items[end]) if end in items else f"{end} (gone)"
            for end in (link["source"], link["target"])
        )
        details = filter(None, [f"{link['strength']:.2f}", dated(link), link["reason"]])
        yield f"{source} {link['type']} {target}  {', '.join(details)}"
        if report["action"] in ("duplicates", "conflicts"):
            ends = (items[end] for end in (link["source"], link["target"]) if end in items)
            yield f"  in {' and '.join(map(_place, ends))}"


def _place(item: ItemReport) -> str:
    return f"{item['path']}:{item['line']}" if item["line"] else item["path"]
