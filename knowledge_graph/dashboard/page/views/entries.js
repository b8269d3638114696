import { get } from "../api.js";
import { h } from "../dom.js";
import { entryRow } from "../entries.js";
import { card, choices, empty, page, pager } from "../parts.js";
import { link } from "../route.js";
import { number } from "../words.js";

const IN_USE = ["admitted", "local"];
const SHOWING = {
  "": ["In use", { status: IN_USE }],
  rules: ["Rules", { status: IN_USE, kind: "rule" }],
  prohibitions: ["Prohibitions", { status: IN_USE, section: "prohibition" }],
  notes: ["Notes", { status: "admitted", kind: "note" }],
  stale: ["Stale", { stale: true }],
  superseded: ["Superseded", { status: "superseded" }],
  withdrawn: ["Withdrawn", { status: "withdrawn" }],
};

export const load = ({ show = "", path, offset }) => get("entries", { ...SHOWING[show]?.[1], path, offset });

export function render(found, { show, path }) {
  const labels = Object.fromEntries(Object.entries(SHOWING).map(([key, [label]]) => [key, label]));
  const lead = path
    ? [`${number(found.total)} in `, h("code", path), ". ", h("a", { href: link("entries", { show }) }, "Show all files")]
    : `The rules and notes that agents are given. ${number(found.total)} here.`;
  const nothing = show || path
    ? empty("None of these", "Nothing matches this filter.")
    : empty("Nothing is written down yet", "`kg init` mines the first rules from git history, and `kg remember` saves your own.");
  return page("Entries", lead, choices("show", labels),
    found.total ? card("", found.entries.map((each) => entryRow(each))) : nothing, pager(found));
}
