import { get } from "../api.js";
import { h } from "../dom.js";
import { badge, card, details, hint, notices, page, pager, prose, row, when } from "../parts.js";
import { link } from "../route.js";
import { handoffState } from "../summaries.js";
import { counted } from "../words.js";

export const load = ({ offset }) => Promise.all([get("sessions", { offset }), get("handoffs")]);

export function render([found, { handoffs }]) {
  const none = found.reading
    ? "None yet. Your agents’ sessions in this project appear here."
    : "Reading transcripts is switched off. `kg sessions on` switches it on.";
  return page("Sessions", "What agents did here, and where they stopped. This stays on your machine.", notices(found.problems),
    h(".columns",
      card("Past sessions", found.total ? found.sessions.map(session) : hint(none), pager(found)),
      card("Handoffs", handoffs.length ? handoffs.map(handoff) : hint("None yet. One is saved when a session is compacted or ends, and by `kg handoff save`."))));
}

function session(each) {
  return row(link("session", { id: each.session }), h("p.clamped", prose(each.goal || "No request")),
    details(badge(each.host), when(each.ended), counted(each.length, "turn"), each.branch && h("span.path", each.branch)));
}

function handoff(each) {
  return row(link("handoff", { id: each.id }), h("p.clamped", prose(each.goal || each.note || "No goal")),
    details(handoffState(each), when(each.time / 1000), each.branch && h("span.path", each.branch)));
}
