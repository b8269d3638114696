// A skill, a part of the docs, or a comment with its code.

import { get } from "../api.js";
import { h } from "../dom.js";
import { markdown } from "../markdown.js";
import { badge, card, details, hint, notices } from "../parts.js";
import { whyLink } from "../route.js";
import { place } from "../words.js";

export const load = ({ name }) => get("read", { name });

export function render(found) {
  const isInProject = ["doc", "changelog", "comment"].includes(found.kind);
  return h(".page",
    details(badge(found.kind), isInProject && h("a", { href: whyLink(place(found)) }, "Why is this here?")),
    h("h1.statement.path", place(found)),
    notices([found.notice].filter(Boolean)),
    card("", found.markdown ? markdown(found.markdown) : isInProject ? numbered(found) : h(".written", found.text)));
}

function numbered({ path, line, text }) {
  const asking = (number) => h("a", { href: whyLink(`${path}:${number}`), title: "Ask why" }, String(number));
  return [hint("Choose a line's number to ask why it is there."), h("pre.code", text.split("\n").map((each, at) => [asking(line + at), h("span", each)]))];
}
