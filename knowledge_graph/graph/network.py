"""The graph in memory, and finding its items by the names that people type."""

from __future__ import annotations

import difflib
import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Unpack, cast

from knowledge_graph.core.errors import UnknownName
from knowledge_graph.entries.model import Entry
from knowledge_graph.graph.model import Item, Link
from knowledge_graph.graph.reports import ItemReport, LinkReport, Measures, Report

if TYPE_CHECKING:
    import networkx as nx

_NEAREST = 5
_NAME_LENGTH = 300


@dataclass(eq=False)
class Graph:
    """What holds at one moment. It is shared between callers, who must not change it."""

    items: dict[str, Item]
    links: list[Link]
    rules: Sequence[Entry] = ()
    likenesses: Sequence[Link] = ()  # of notes, those too faint for a link as well
    stated: Sequence[Link] = ()  # ended ones as well
    notices: list[str] = field(default_factory=list)

    @cached_property
    def touching(self) -> dict[str, list[Link]]:
        found: dict[str, list[Link]] = {name: [] for name in self.items}
        for link in self.links:
            found[link.source].append(link)
            found[link.target].append(link)
        return found

    @cached_property
    def network(self) -> nx.Graph[str]:
        """One edge for each pair of items, with all the `links` between them."""
        import networkx as nx  # Slow to import, and walking from one item does not need it.

        between = defaultdict(list)
        for link in self.links:
            between[min(link.source, link.target), max(link.source, link.target)].append(link)
        network: nx.Graph[str] = nx.Graph()
        network.add_nodes_from(self.items)
        network.add_edges_from((*pair, {"links": links}) for pair, links in between.items())
        return network

    def among(self, names: Collection[str], types: Collection[str] = ()) -> Iterator[Link]:
        """The links that have both ends in `names`."""
        inside = set(names)
        for name in names:
            for link in self.touching[name]:
                if link.source == name and link.target in inside and is_of(link, types):
                    yield link

    def described(self, name: str, **more: Unpack[Measures]) -> ItemReport:
        return cast(ItemReport, self.items[name]._asdict() | more)

    def of_links(self, links: Sequence[Link], limit: int) -> Report:
        """The report of a question whose answer is a list of links."""
        ends = dict.fromkeys(end for link in links[:limit] for end in (link.source, link.target))
        return {
            "items": [self.described(end) for end in ends if end in self.items],
            "links": [link.as_json() for link in links[:limit]],
            "total": len(links),
        }

    def find(self, typed: str) -> str:
        """The id that `typed` means: an id, a path or its end, a note's title or a rule's text."""
        name = posixpath.normpath(typed.strip().replace("\\", "/")) if typed.strip() else ""
        if typed in self.items or name in self.items:
            return typed if typed in self.items else name
        found = self._by_name.get(typed.strip().casefold()) or self._by_name.get(name.casefold())
        found = found or [i for i in self.items if i.casefold().endswith(f"/{name.casefold()}")]
        if len(found) == 1:
            return found[0]
        if found:
            listed = ", ".join(found[:_NEAREST]) + ", …" * bool(found[_NEAREST:])
            raise UnknownName(f"{typed} could be any of {listed}. Give one.", found[:_NEAREST])
        nearest = self._nearest(name.casefold()[:_NAME_LENGTH])
        advice = "Name a module, a file, or an entry of this project by its id or title."
        advice = f"Nearest: {', '.join(map(self.cited, nearest))}." if nearest else advice
        raise UnknownName(f"Nothing in the graph is called {typed[:200]!r}. {advice}", nearest)

    def cited(self, name: str) -> str:
        label = self.items[name].label
        return name if label == name else f"{name} ({label[:60]})"

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for item in self.items.values():
            names = (item.id, item.label, *[item.path] * (item.kind == "note"))
            for name in {name.casefold() for name in names}:
                found[name].append(item.id)
        return found

    def _nearest(self, name: str) -> list[str]:
        """Names are compared by as many of their last parts as were typed."""
        parts = name.count("/") + 1
        endings: dict[str, list[str]] = defaultdict(list)
        for whole, ids in self._by_name.items():
            endings["/".join(whole.split("/")[-parts:])[:_NAME_LENGTH]] += ids
        close = difflib.get_close_matches(name, endings, _NEAREST, 0.6)
        holding = sorted((each for each in endings if name and name in each), key=len)
        found = (i for each in (*close, *holding) for i in sorted(endings[each], key=len))
        return list(dict.fromkeys(found))[:_NEAREST]


def is_of(link: Link, types: Collection[str]) -> bool:
    return not types or link.type in types


def as_json(links: Iterable[Link]) -> list[LinkReport]:
    return [link.as_json() for link in links]
