// What hooks gave agents, and what that cost.

import { get } from "../api.js";
import { h } from "../dom.js";
import { badge, bar, card, details, empty, facts, hint, page, pager, row, stat, when } from "../parts.js";
import { entryLink } from "../route.js";
import { ago, counted, number } from "../words.js";

const MOMENTS = {
  session_start: "At a session's start",
  subagent_start: "At a subagent's start",
  prompt: "With a prompt",
  tool: "At a tool call",
  before_edit: "Before an edit",
  before_command: "Before a command",
  compaction: "Before a compaction",
  stop: "Before stopping",
};

const momentName = (moment) => (Object.hasOwn(MOMENTS, moment) ? MOMENTS[moment] : moment || "At another moment");

export const load = ({ offset }) => get("injections", { offset });

export function render(found) {
  const lead = "What hooks added to agents' context lately. Tokens are estimated, and nodes that the host loads itself are not counted.";
  if (!found.total) return page("Injected", lead, empty("Nothing was injected yet", "Hooks speak only when a rule applies. `kg doctor` checks that they are running."));
  const cost = ([moment, tokens]) => [momentName(moment), h(".measure", bar(tokens / found.tokens), number(tokens))];
  return page("Injected", lead,
    h(".stats",
      stat("In all", counted(found.tokens, "token"), `since ${ago(found.since)}`),
      stat("Per session", counted(Math.round(found.tokens / found.sessions), "token"), `over ${counted(found.sessions, "session")}`),
      stat("Per injection", counted(Math.round(found.tokens / found.total), "token"), `over ${counted(found.total, "injection")}`)),
    card("Tokens by moment", facts(Object.entries(found.by_moment).map(cost))),
    card("Latest", found.injections.map(injection)),
    pager(found));
}

function injection({ moment, path, tokens, time, session, text, entries, changed }) {
  const entry = ({ id, text: now }) => [
    h("a.path", { href: entryLink(id), title: now }, id),
    changed.includes(id) && badge("Changed since", "stale"),
  ];
  return row(undefined,
    h("p.spread", h("span", momentName(moment), " ", path && h("code", path)), h("strong", counted(tokens, "token"))),
    text ? h("blockquote.written", text) : hint("Its words are no longer kept."),
    details(when(time), session && `session ${session.slice(0, 8)}`, entries.flatMap(entry)));
}
