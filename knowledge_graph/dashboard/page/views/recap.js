// The first page: what the rules did lately.

import { get } from "../api.js";
import { h } from "../dom.js";
import { card, choices, hint, notices, page, prose, row, stat } from "../parts.js";
import { whyForm } from "../reasons.js";
import { entryLink, link, varied, whyLink } from "../route.js";
import { counted, number, warnings } from "../words.js";

const SHOWN = 5;
// For each: its label, the remark under its total, and the title of its list.
const GROUPS = {
  stopped: ["Stopped", "calls or turns", "Stopped, by rule"],
  warned: ["Warned", "times a check spoke up", "Warned, by rule"],
  caught: ["Caught", "corrections kept as rules", "Corrections that were caught"],
  repeated: ["You repeated", "what a rule already said", "Instructions that you had to repeat"],
};

const form = whyForm();

export const load = ({ period }) => Promise.all([get("status"), period === "month" && get("recap", { days: 30 })]);

export function render([status, longer], { all }) {
  const recap = longer || status.recap;
  const { cost } = recap;
  const groups = Object.entries(GROUPS);
  const list = (key, title, advice) => recap[key].total && card(title, rules(recap[key], key, all === key), advice && hint(advice));
  return page("What it did for you", `In the last ${counted(recap.days, "day")}. These are counts of what happened, not a measure of effect.`,
    choices("period", { "": "Week", month: "Month" }),
    notices(warnings(status)),
    recap.advice && card("No rule has acted. Try this first", h("p", prose(recap.advice))),
    (cost.times || !recap.advice) && h(".stats",
      groups.map(([key, [label, remark]]) => stat(label, number(recap[key].total), remark)),
      stat("Cost", counted(cost.tokens, "token"), `in ${counted(cost.sessions, "session")}`, { href: link("injected") })),
    h(".columns",
      groups.map(([key, [, , title]]) => list(key, title, key === "repeated" && "Words did not hold these. Open one to enforce it.")),
      list("never_fired", "Checks that never fired in this time")),
    h(".stats",
      stat("Known", counted(status.rules, "rule"), `with ${counted(status.nodes, "node")} and ${counted(status.notes, "note")}`, { href: link("entries", { show: "rules" }) }),
      stat("To review", counted(status.candidates, "candidate"), status.candidates ? "waiting for your yes" : "your local rules are there too", { href: link("review"), tone: status.candidates ? "waiting" : undefined })),
    card("Why is this code here?", form));
}

function rules({ rules: listed }, key, isWhole) {
  const rule = ({ id, kind, text, times }) => row(kind === "commit" ? whyLink(id) : entryLink(id),
    h(".spread", h("p.clamped", prose(text || id)), h("strong", times > 0 && key !== "caught" && `${number(times)}×`)));
  const rest = !isWhole && listed.length > SHOWN && h("a.more", { href: varied({ all: key }) }, `All ${number(listed.length)} →`);
  return [listed.slice(0, isWhole ? undefined : SHOWN).map(rule), rest];
}
