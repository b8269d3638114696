// The pieces that views are made of.

import { byId, h } from "./dom.js";
import { here, varied } from "./route.js";
import { ago, number } from "./words.js";

const TOAST_MILLISECONDS = 10_000;
let toastTimer;

/** Text whose `backticks` and **stars** are shown as code and emphasis. */
export function prose(text, plain = (piece) => piece) {
  return text.split(/(`[^`\n]+`|\*\*[^*`\n]+\*\*)/).map((piece, index) => {
    if (index % 2 === 0) return plain(piece);
    return piece[0] === "`" ? h("code", plain(piece.slice(1, -1))) : h("strong", plain(piece.slice(2, -2)));
  });
}

export const page = (title, lead, ...content) => h(".page", h("h1", title), lead && h("p.lead", lead), content);
export const card = (title, ...content) => h("section.card", title && h("h2", title), content);
export const badge = (text, tone = "plain") => h("span.badge", { "data-tone": tone }, text);
export const details = (...facts) => h(".details", facts.flat().filter(Boolean).map((fact) => h("span", fact)));
export const hint = (text) => h("p.hint", prose(text));
export const empty = (title, advice) => h(".empty", h("h2", title), h("p", prose(advice)));
export const notices = (texts) => texts.map((text) => h("p.notice", prose(text)));
export const bar = (share, tone) => h(".bar", { "data-tone": tone }, h("i", { style: { width: `${share * 100}%` } }));

export function when(seconds) {
  return h("time", { title: new Date(seconds * 1000).toLocaleString() }, ago(seconds));
}

/** One item of a list, which `j` and `k` reach. `key` lets it keep the focus through an update. */
export function row(href, ...content) {
  return h(href ? "a.row" : ".row", { href, "data-key": href, tabindex: href ? undefined : -1 }, content);
}

export function stat(label, value, remark, { href, tone } = {}) {
  const parts = [h("span.label", label), h("strong", value), h("span.remark", remark)];
  return h(href ? "a.stat" : ".stat", { href, "data-tone": tone }, parts);
}

export function facts(pairs) {
  return h("dl.facts", pairs.filter(([, value]) => value).map(([name, value]) => [h("dt", name), h("dd", value)]));
}

/** Links that set one parameter of the address. */
export function choices(key, labels) {
  const chosen = here().parameters[key] ?? "";
  const links = Object.entries(labels).map(([value, label]) =>
    h("a", { href: varied({ [key]: value }), "aria-current": value === chosen, "data-key": `${key}=${value}` }, label),
  );
  return h("nav.choices", { "aria-label": key }, links);
}

export function pager({ total, offset, limit, next }) {
  if (!offset && next === null) return null;
  const to = (label, start) => h("a.button", { href: varied({ offset: start }), "data-key": label }, label);
  const range = offset < total ? `${number(offset + 1)}–${number(next ?? total)} of ${number(total)}` : "";
  return h(".pager", h("span", range), offset && to("Previous", Math.max(0, offset - limit)), next && to("Next", next));
}

export function toast(text, button) {
  byId("toast").replaceChildren(h("p", h("span", prose(text)), button));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => byId("toast").replaceChildren(), TOAST_MILLISECONDS);
}
