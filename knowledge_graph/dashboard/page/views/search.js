// Hits, each with what its score is made of.

import { get } from "../api.js";
import { h } from "../dom.js";
import { badge, card, choices, details, empty, notices, page, pager, prose, row } from "../parts.js";
import { reasons } from "../reasons.js";
import { entryLink, link, whyLink } from "../route.js";
import { percent, place } from "../words.js";

const KINDS = { "": "All", rule: "Rules", note: "Notes", skill: "Skills", session: "Sessions", handoff: "Handoffs", commit: "Commits", doc: "Docs", comment: "Comments" };
const PARTS = { text: "its text", name: "its name", files: "its files", passage: "best passage", commits: "similar commits" };
// The label is for models. Here the badge says whose text it is.
const QUOTED = /^quoted commit text: "(.*)"$/s;

export const load = ({ q, kind, offset }) => (q ? get("search", { q, kind, offset, limit: 20 }) : null);

export function render(found, { kind }) {
  if (!found) return page("Search", "", empty("Ask in plain words", "Rules, notes, skills, commits, docs, comments and past sessions are searched together."));
  const nothing = kind
    ? empty(`No ${(KINDS[kind] ?? `${kind}s`).toLowerCase()} match`, "Choose All to search everything.")
    : empty("Nothing covers this", "An agent would find nothing either. `kg remember` or `kg note add` writes the answer down.");
  const lead = `What an agent finds when it asks “${found.question}”.`;
  if (found.why && !kind) return page("Search", lead, reasons(found.why));
  return page("Search", lead, choices("kind", KINDS), found.total ? [notices(found.notices), card("", found.hits.map(hit))] : nothing, pager(found));
}

function hit(each) {
  const marked = marker(each.explain.terms);
  return row(target(each),
    details(badge(each.kind), h("span.path", each.commit ? `${each.id}, ${each.date}` : place(each)), each.confidence === "low" && badge("Low confidence", "stale")),
    each.title && h("p", h("strong", marked(each.title))),
    h("p", prose(each.excerpt.replace(QUOTED, "$1"), marked)),
    each.file_count > 0 && h("p.path", each.files.slice(0, 8).join(", ")),
    explanation(each));
}

function target({ kind, id, path, line, commit }) {
  if (commit) return whyLink(commit);
  if (kind === "rule" || kind === "note") return entryLink(id);
  if (kind === "session") return link(kind, { id: id.slice(kind.length + 1), offset: line - 1 });
  if (kind === "handoff") return link(kind, { id: id.slice(kind.length + 1) });
  return link("read", { name: ["skill", "node"].includes(kind) ? path : id });
}

function explanation({ score, explain }) {
  const parts = Object.entries(explain.sum).filter(([, part]) => part).map(([name, part]) => `${PARTS[name] ?? name} ${part.toFixed(2)}`);
  const factors = Object.entries(explain.times).filter(([, factor]) => factor !== 1).map(([name, factor]) => ` × ${name} ${factor.toFixed(2)}`);
  const wordless = explain.sum.commits ? "No word matches, but similar commits changed this module" : "Matched by meaning";
  const matched = explain.terms.length ? `Matched ${explain.terms.join(", ")} (${percent(explain.coverage)} of the question in one place)` : wordless;
  return h(".explanation", details(matched, `Score ${score.toFixed(2)} = (${parts.join(" + ")})${factors.join("")}`));
}

/** A function that marks the words which start like one of `terms`. */
function marker(terms) {
  const stems = terms.map((term) => term.replace(/(?<=.{4})(ing|ed|es|s|e)$/, "").replace(/[^\p{L}\p{N}]/gu, "."));
  const pattern = new RegExp(`((?<![a-z])(?:${stems.join("|")})[a-z]*)`, "iu");
  return (text) => (terms.length ? text.split(pattern).map((piece, index) => (index % 2 ? h("mark", piece) : piece)) : text);
}
