// Questions for the graph: about one item, or about its whole shape.

import { get, keyed, queryOf } from "../api.js";
import { h } from "../dom.js";
import { badge, card, choices, details, empty, notices, page, pager, prose, row } from "../parts.js";
import { entryLink, link, moduleLink } from "../route.js";
import { counted, moduleName, number, place } from "../words.js";

// For each: its label, what it shows, and what no answer means.
const OF_ALL = {
  hubs: ["Hubs", "What most else depends on or changes with.", "There are no links yet. They come from history, imports and `kg link`."],
  bridges: ["Bridges", "What joins parts that are otherwise apart.", "Nothing lies between two parts."],
  communities: ["Communities", "Groups that are linked more among themselves than to the rest.", "There are too few links to form groups."],
  islands: ["Islands", "What has no link to the rest.", "Everything is linked to the rest."],
  duplicates: ["Duplicates", "Entries that say much the same.", "No two entries say the same."],
  conflicts: ["Conflicts", "Entries that may contradict each other.", "No two entries seem to disagree."],
  suggest: ["Suggested links", "Notes that nobody has linked, and their likely partners.", "No unlinked note resembles another."],
};
const OF_ONE = {
  impact: ["Impact", "What a change here may reach, and by which links.", "A change here is not known to reach anything."],
  neighbors: ["Neighbours", "What is linked to it directly.", "Nothing is linked to it."],
};
const PATH = ["Path", "The shortest way between the two, over strong links.", "No links lead from one to the other."];
const FORMATS = { mermaid: "Mermaid", dot: "DOT", graphml: "GraphML" };
const SHOWN_MEMBERS = 8;

// Made once, so that an update leaves what is being typed.
const field = (label) => h("input", { placeholder: label, "aria-label": label, autocomplete: "off" });
const [from, to] = [field("A module, file, rule or note"), field("A second one, for the path between")];
const form = h("form.question", { onsubmit: submit }, from, to, h("button", "Ask"));
let filled;

function submit(event) {
  event.preventDefault();
  location.assign(link("graph", { name: from.value.trim(), to: to.value.trim() }));
}

function question({ name, to: end, ask }) {
  const offered = name ? OF_ONE : OF_ALL;
  if (name && end) return { action: "path", texts: PATH, names: [name, end] };
  const action = Object.hasOwn(offered, ask) ? ask : Object.keys(offered)[0];
  return { action, texts: offered[action], names: name ? [name] : [], offered };
}

export function load(parameters) {
  const { action, names } = question(parameters);
  const asked = { name: names, offset: parameters.offset, limit: 20 };
  return get(`graph/${action}`, asked).catch((error) => ({ error: error.message }));
}

export function render(found, parameters) {
  const { action, names, offered = {}, texts: [, lead, none] } = question(parameters);
  if (filled !== String(names)) [filled, from.value, to.value] = [String(names), names[0] ?? "", names[1] ?? ""];
  if (found.error) return page("Graph", lead, form, empty("No answer", found.error));
  const labels = Object.entries(offered).map(([key, [label]], index) => [index ? key : "", label]);
  const exported = ([format, label]) => h("a", { href: keyed(`/api/graph/${action}${queryOf({ name: names, limit: 20, format })}`), target: "_blank" }, label);
  return page("Graph", lead, form, choices("ask", Object.fromEntries(labels)), notices(found.notices),
    found.total ? [card("", rows(found)), action !== "path" && pager(found), details("As a diagram:", Object.entries(FORMATS).map(exported))] : empty("None found", none));
}

function rows(found) {
  const items = new Map([...found.items, ...(found.context ?? [])].map((item) => [item.id, item]));
  const named = (id) => h("p.clamped", itemLink(items.get(id)));
  if (found.groups) {
    return found.groups.map(({ size, members }) => row(undefined, h("strong", counted(size, "item")),
      members.slice(0, SHOWN_MEMBERS).map(named), size > SHOWN_MEMBERS && details(`and ${number(size - SHOWN_MEMBERS)} more`)));
  }
  if (["duplicates", "conflicts", "suggest"].includes(found.action)) {
    const placed = (id) => [named(id), details(h("span.path", place(items.get(id))))];
    return found.links.map((each) => row(undefined, placed(each.source), placed(each.target), details(each.reason)));
  }
  return found.items.map((item, index) => {
    const via = item.via ?? (found.action === "path" && index ? [found.links[index - 1]] : []);
    const onMap = item.kind === "module" && h("a", { href: moduleLink(item.id) }, "On the map");
    return row(undefined, named(item.id),
      details(badge(item.kind), item.degree && counted(item.degree, "link"), item.reason, onMap),
      via.length && h(".explanation", via.map(sentence)));
  });
}

function itemLink({ id, kind, label }) {
  const isEntry = kind === "rule" || kind === "note";
  return isEntry ? h("a.plain", { href: entryLink(id) }, prose(label)) : h("a.plain.path", { href: link("graph", { name: id }) }, moduleName(id));
}

function sentence({ source, type, target, reason }) {
  return h("p.hint", `${source} `, h("strong", type.replaceAll("_", " ")), ` ${target}`, reason && ` (${reason})`);
}
