// Why code is as it is: the answer of `kg why` for a line, a symbol or a commit.

import { h } from "./dom.js";
import { entryRow } from "./entries.js";
import { badge, card, details, hint, notices, prose, row } from "./parts.js";
import { link, whyLink } from "./route.js";
import { counted, day } from "./words.js";

export function reasons({ place, commits = [], entries, notices: remarks = [] }) {
  return [
    place && card("", h("h2.path", `${place.path}:${place.line}`), h("pre", place.text), place.comment && hint(`Comment: ${place.comment.text}`)),
    notices(remarks),
    commits.length && card(place ? "Commits, the likeliest reason first" : "", commits.map((each) => commit(each, !place))),
    entries.length && card("Rules and notes", entries.map((each) => entryRow(each))),
  ];
}

/** Made once for each view, so that an update leaves what is being typed. */
export function whyForm() {
  const input = h("input", { placeholder: "A file's line, as in src/app.py:42", "aria-label": "A file and line", required: true });
  const onsubmit = (event) => {
    event.preventDefault();
    location.assign(link("why", { name: input.value.trim() }));
  };
  return h("form.question", { onsubmit }, input, h("button", "Ask why"));
}

function commit(each, withFiles) {
  const hash = (name) => h("a.path", { href: whyLink(name) }, name.slice(0, 9));
  const rest = each.file_count - each.files.length;
  return row(undefined,
    h("p", h("strong", prose(each.subject))),
    details(hash(each.commit), each.fix && badge("Fix", "blind"), each.role && `${each.role} it`, each.author, day(each.time), each.references),
    each.explanation && h("p", prose(each.explanation)),
    each.reverted_by && h("p.hint", "Reverted by ", hash(each.reverted_by), each.revert_reason && `: ${each.revert_reason}`),
    each.came_back_in && h("p.hint", "Came back in ", hash(each.came_back_in)),
    withFiles && h("ul", each.files.map((path) => h("li.path", path)), rest > 0 && h("li", `and ${counted(rest, "other file")}`)));
}
