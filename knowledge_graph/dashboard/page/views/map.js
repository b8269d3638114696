// What is known, where agents are blind, and what waits.

import { get } from "../api.js";
import { h } from "../dom.js";
import { entryRow } from "../entries.js";
import { STATES } from "../map/drawing.js";
import { ZOOM_STEP } from "../map/gestures.js";
import { ModuleMap } from "../map/module-map.js";
import { badge, bar, card, details, empty, hint, notices, row, stat } from "../parts.js";
import { here, link, moduleLink, varied } from "../route.js";
import { activity, counted, moduleName, number, percent, warnings } from "../words.js";

const SUGGESTIONS = 12;
const SHOWN = 8;
const MOST_ENTRIES = 1000;

const map = new ModuleMap((name) => location[here().parameters.module ? "replace" : "assign"](moduleLink(name)));
let names = [];

// Made once, so that an update disturbs neither a drag nor what is being typed.
const summary = h(".summary");
const side = h("aside.side", { "aria-label": "Details" });
const nothing = empty("No modules yet", "Folders appear here once they hold files, and grow as they are worked on.");
const frame = h(".overview", h("h1.unseen", "Module map"), summary, h("section.card.atlas", toolbar(), map.element, nothing, legend()), side);

export async function load({ module, all }) {
  const [status, whole, review, chosen] = await Promise.all([
    get("status"),
    get("graph/map"),
    get("review", { limit: 3 }),
    module && get("graph/module", { name: module, limit: all === "rules" ? MOST_ENTRIES : SHOWN }).catch((error) => ({ error: error.message })),
  ]);
  const stale = status.freshness.stale && (await get("entries", { stale: true, limit: 3 }));
  return { status, whole, review, stale, chosen };
}

export function render({ status, whole, review, stale, chosen }) {
  names = whole.modules.map((each) => each.module);
  map.element.hidden = !names.length;
  nothing.hidden = names.length > 0;
  map.show(whole, chosen?.module, chosen?.links);
  summary.replaceChildren(stats(status, whole, review), ...notices(warnings(status)));
  side.replaceChildren(...(chosen ? about(chosen) : attention(status, whole, review, stale)).filter(Boolean));
  return frame;
}

function stats(status, { blind_spots: blind }, review) {
  const { coverage, injected } = status;
  const notes = status.notes ? `, and ${counted(status.notes, "note")}` : "";
  return h(".stats",
    stat("Known", counted(status.rules, "rule"), `in ${counted(status.nodes, "node")}${notes}`, { href: link("entries", { show: "rules" }) }),
    stat("Blind spots", number(blind.length), `of ${counted(coverage.modules, "active module")}`, blind.length ? { href: link("map", { all: "blind" }), tone: "blind" } : {}),
    stat("To review", number(review.total), review.total ? "waiting for your yes" : "nothing waits", { href: link("review"), tone: review.total ? "waiting" : undefined }),
    stat("Injected", counted(injected.tokens, "token"), injected.times ? `in ${counted(injected.sessions, "session")}` : "nothing yet", { href: link("injected") }));
}

function attention({ unanswered }, whole, review, stale) {
  const byName = new Map(whole.modules.map((each) => [each.module, each]));
  const blind = whole.blind_spots.map((name) => byName.get(name));
  const spot = (each) => row(moduleLink(each.module), h(".spread", h("span.path", moduleName(each.module)), h("small.hint", activity(each))));
  const question = (each) => row(link("search", { q: each.question }), h("p", each.question), details(`asked ${each.count > 1 ? counted(each.count, "time") : "once"}`));
  return [
    blind.length ? shortened("Blind spots", "blind", blind, spot) : card("Blind spots", hint("None: no busy module lacks a node.")),
    card("Waiting for review", review.total
      ? review.candidates.map((each) => entryRow(each, { brief: true }))
      : hint("Nothing waits. `kg update` looks for new candidates."), more(review, link("review"))),
    stale && card("Stale rules", stale.entries.map((each) => entryRow(each, { brief: true })), more(stale, link("entries", { show: "stale" }))),
    unanswered.length && card("Asked, and not covered", unanswered.map(question)),
  ];
}

function about(chosen) {
  const back = h("a.back", { href: link("map"), "data-key": "back" }, "← Overview");
  if (chosen.error) return [card("", back, hint(chosen.error))];
  const { module, node, state, entries, rules, candidates, links } = chosen;
  const brief = (entry) => entryRow(entry, { brief: true });
  const head = card("", back,
    h("h2.path.title", { "aria-live": "polite" }, moduleName(module)),
    details(badge(STATES[state], state), activity(chosen)),
    hint(node ? `The nearest node is \`${node}\`` : `It has no node. \`kg evidence ${module}\` shows what a rule could rest on.`),
    h("a.more", { href: link("graph", { name: module }) }, "What a change here may reach →"));
  // The keyboard stays in the map, which must not scroll away under it.
  head.toggleAttribute("data-reveal", !here().parameters.all && !map.element.matches(":focus-visible"));
  return [
    head,
    rules && shortened("Rules that apply", "rules", entries.slice(0, rules), brief, rules),
    candidates.length && shortened("Candidates", "candidates", candidates, brief),
    links.length && shortened("Changes with", "links", links, (each) => partner(each, module)),
  ];
}

/** A card with the first few of `items`, or with all once the address names its `key`. */
function shortened(title, key, items, shown, total = items.length) {
  const isWhole = here().parameters.all === key;
  const rest = !isWhole && total > SHOWN && h("a.more", { href: varied({ all: key }), "data-key": key }, `All ${number(total)} →`);
  const list = card(`${title} (${number(total)})`, items.slice(0, isWhole ? undefined : SHOWN).map(shown), rest);
  list.firstChild.toggleAttribute("data-reveal", isWhole);
  return list;
}

function partner({ source, target, strength, together }, module) {
  const other = source === module ? target : source;
  const whose = source === module ? "this module's" : "its";
  return row(moduleLink(other), h("p.path", other), bar(strength), details(`${counted(together, "time")}, ${percent(strength)} of ${whose} changes`));
}

function more({ total, next }, href) {
  return next && h("a.more", { href }, `All ${number(total)} →`);
}

function toolbar() {
  const suggestions = h("datalist", { id: "modules" });
  const matching = (text) => names.filter((name) => name.toLowerCase().includes(text.trim().toLowerCase()));
  const finder = h("input", {
    type: "search",
    list: "modules",
    placeholder: "Find a module…",
    "aria-label": "Find a module",
    autocomplete: "off",
    oninput: () => suggestions.replaceChildren(...matching(finder.value).slice(0, SUGGESTIONS).map((value) => h("option", { value }))),
    onchange: () => finder.value && map.choose(names.includes(finder.value) ? finder.value : (matching(finder.value)[0] ?? finder.value)),
  });
  const zoomer = (label, text, factor) => h("button", { "aria-label": label, title: label, onclick: () => map.zoom(factor) }, text);
  return h(".toolbar", h("h2", "Modules"), h("span.hint", "sized by recent work"), finder, suggestions,
    h(".zoom", zoomer("Zoom out", "−", 1 / ZOOM_STEP), zoomer("Zoom in", "+", ZOOM_STEP), zoomer("Show all", "All", 0)));
}

function legend() {
  const states = Object.entries(STATES).map(([state, label]) => h("span", h("i", { "data-state": state }), label));
  return h(".legend", states, h("span", h("i.curve"), "Change together"));
}
