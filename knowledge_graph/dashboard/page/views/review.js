import { get } from "../api.js";
import { backtest, decided, decisions } from "../decisions.js";
import { h } from "../dom.js";
import { badges, headline, reasons } from "../entries.js";
import { card, details, empty, hint, page, pager, prose } from "../parts.js";
import { entryLink } from "../route.js";
import { counted, moduleName, origin } from "../words.js";

// A backtest reads history, so each is asked for once the page stands, and one at a time.
const trials = new Map();
let lastTrial = Promise.resolve();

export const load = ({ offset }) => get("review", { offset });

export function render(found) {
  const repeats = new Map(found.repeated.map((each) => [each.id, each.times]));
  const local = (each) => localRule(each, repeats.get(each.id));
  const nothing = empty("Nothing waits for review", "Candidates come from fixes, repeated failures and your corrections. `kg update` looks for new ones.");
  return page("Review", "A local rule is in force for you alone until you share it. No agent sees a candidate until you admit it.",
    found.local.length && !found.offset && card("Your local rules", found.local.map(local)),
    found.total ? card("Candidates, the best supported first", found.candidates.map(candidate)) : !found.local.length && nothing,
    pager(found),
    decided());
}

function item(entry, ...content) {
  return h("article.row.candidate", { tabindex: -1, "data-key": entry.id },
    h("", h("a.statement", { href: entryLink(entry.id) }, prose(headline(entry))), content),
    decisions(entry));
}

function localRule(rule, repeats) {
  return item(rule,
    rule.meta.said && h("blockquote", `You said: “${rule.meta.said}”`),
    rule.check ? [h("p", prose(`It ${rule.check}.`)), trial(rule)] : hint("It has no check, so agents are only told of it."),
    details(badges({ ...rule, status: "" }), h("span.path", moduleName(rule.module)), repeats && `You repeated it ${counted(repeats, "time")}`));
}

function trial({ id, check }) {
  const key = `${id} ${check}`;
  if (!trials.has(key)) {
    const element = h("", hint("Trying it on the past…"));
    const fill = (lines) => element.replaceChildren(...backtest(lines));
    lastTrial = lastTrial.then(() => get(`entries/${id}/trial`)).then((found) => fill(found.backtest), (error) => fill([error.message]));
    trials.set(key, element);
  }
  return trials.get(key);
}

function candidate(each) {
  const where = each.kind === "rule" && h("span.path", each.modules.map(moduleName).join(", "));
  return item(each,
    // All of it, as it is written: nobody should admit what they have not been shown.
    each.kind === "note" && h(".written", each.text.split("\n").slice(1).join("\n").trim()),
    each.check && h("p", prose(`Once admitted, it ${each.check}.`)),
    reasons(each),
    details(badges({ ...each, status: "" }), where, each.replaces && h("span", "replaces ", h("a.path", { href: entryLink(each.replaces) }, each.replaces))),
    details(`Score ${each.score.toFixed(2)}: ${origin(each)}, ${each.explanation}`, each.evidence.map((commit) => h("code", commit))));
}
