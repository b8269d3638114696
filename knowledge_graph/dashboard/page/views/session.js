import { get } from "../api.js";
import { h } from "../dom.js";
import { markdown } from "../markdown.js";
import { badge, card, details, pager, prose, row, when } from "../parts.js";
import { summary } from "../summaries.js";
import { counted } from "../words.js";

export const load = ({ id = "-", offset }) => get(`sessions/${encodeURIComponent(id)}`, { offset });

export function render(session) {
  const outcome = summary(session.summary);
  return h(".page",
    details(badge(session.host), when(session.ended), counted(session.length, "turn"), h("span.path", session.short)),
    h("h1.statement", prose(session.goal || "No request")),
    outcome.firstChild && card("Summary", outcome),
    card("Turns", session.turns.map(turn)),
    pager(session));
}

function turn({ turn: number, role, text, markdown: tree }) {
  return row(undefined, details(badge(role, role === "user" ? "waiting" : "plain"), `turn ${number}`),
    tree ? markdown(tree) : h(".written.path", text));
}
