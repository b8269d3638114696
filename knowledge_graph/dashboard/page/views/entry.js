// One entry, with its evidence, history, use and links.

import { get } from "../api.js";
import { decisions } from "../decisions.js";
import { h } from "../dom.js";
import { badges, headline, reasons } from "../entries.js";
import { markdown } from "../markdown.js";
import { card, details, facts, hint, notices, prose, row } from "../parts.js";
import { entryLink, link, moduleLink, whyLink } from "../route.js";
import { counted, day, moduleName, origin, place } from "../words.js";

const FRESHNESS = {
  fresh: "The code it speaks of is unchanged",
  stale: "The code it speaks of has changed",
  unverifiable: "Cannot be checked in this clone",
};

const isInUse = ({ status }) => ["admitted", "local"].includes(status);

export const load = ({ id = "-" }) => get(`entries/${encodeURIComponent(id)}`);

export function render(entry) {
  const { freshness } = entry;
  return h("article.page.only",
    details(badges(entry), h("span.path", entry.id)),
    h("h1.statement", prose(headline(entry))),
    notices(freshness?.reason ? [`${FRESHNESS[freshness.state]}: ${freshness.reason}.`] : []),
    decisions(entry),
    entry.meta.said && h("blockquote", `You said: “${entry.meta.said}”`),
    entry.body.length && card("", markdown(entry.body)),
    card("Evidence", evidence(entry)),
    h(".columns", card("About", about(entry)), isInUse(entry) && card("Use", use(entry.use))),
    entry.history.length && card("History", entry.history.toReversed().map((each) => step(each, entry))));
}

function evidence(entry) {
  const commits = entry.commits.map(({ commit, state, subject, time }) => state === "verified"
    ? row(whyLink(commit), h("p", subject), details(h("code", commit), day(time)))
    : row(undefined, h("p", "This clone lacks the commit."), details(h("code", commit))));
  const addresses = entry.evidence.filter((each) => each.includes("://")).map((each) => row(undefined, h("p.path", each)));
  const proposed = entry.context ? [hint(`Score ${entry.score.toFixed(2)}: ${entry.explanation}.`), reasons(entry)] : [];
  const all = [...commits, ...addresses, ...proposed];
  if (all.length) return all;
  return hint(entry.origin === "unknown" ? "Its origin and evidence are unknown." : `No commit is on record for it. It was ${origin(entry)}.`);
}

function about(entry) {
  const modules = entry.kind === "rule" && (entry.modules ?? [entry.module]);
  return facts([
    ["Status", `${entry.status}${entry.meta.by ? ` by ${entry.meta.by}` : ""}`],
    ["Reason", entry.meta.reason],
    ["Origin", origin(entry)],
    ["Module", modules && details(modules.map((each) => h("a.path", { href: moduleLink(each) }, moduleName(each))))],
    ["File", entry.path && h("span.path", place(entry))],
    ["Replaces", entry.replaces && h("a.path", { href: entryLink(entry.replaces) }, entry.replaces)],
    ["Successor", entry.successor && h("a.path", { href: entryLink(entry.successor) }, entry.successor)],
    ["Check", entry.check && prose(entry.check)],
    ["Freshness", FRESHNESS[entry.freshness?.state]],
    ["Links", isInUse(entry) && h("a", { href: link("graph", { name: entry.id, ask: "neighbors" }) }, "See it in the graph")],
  ]);
}

function use(used) {
  const after = `${counted(used.edits_after, "edit")} and ${counted(used.failures_after, "failure")} in its module`;
  return facts([
    ["Injected", `${counted(used.delivered, "time")} in this wording`],
    ["Its check", "told" in used && `told ${counted(used.told, "time")}, stopped ${used.stopped}`],
    ["Opened", counted(used.opened, "time")],
    ["Its file loaded", counted(used.loaded, "time")],
    ["Afterwards", used.sessions && `${after} (observed, not a measure of effect)`],
  ]);
}

function step({ action, by, time, commit, text }, entry) {
  const wording = ![entry.text, headline(entry)].includes(text) && text;
  return row(undefined, h("p", `${action[0].toUpperCase()}${action.slice(1)} by ${by}`), wording && hint(wording),
    details(commit ? h("code", commit) : "not committed", day(time)));
}
