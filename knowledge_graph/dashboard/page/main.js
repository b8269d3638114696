// Showing the view that the address names, and keeping it current.
// A view is a module with `load(parameters)`, which fetches, and `render(data, parameters)`.

import { forget, get } from "./api.js";
import { byId, h } from "./dom.js";
import { bindKeys } from "./keys.js";
import { listen } from "./live.js";
import { empty } from "./parts.js";
import { here, link } from "./route.js";

const TABS = { recap: "Recap", map: "Map", entries: "Entries", review: "Review", graph: "Graph", sessions: "Sessions", injected: "Injected", backtest: "Backtest" };
// The views with no tab of their own, and the tab that each belongs to.
const INNER = { search: "search", read: "search", why: "search", entry: "entries", session: "sessions", handoff: "sessions" };
const REST_MILLISECONDS = 1000;
const TYPING_MILLISECONDS = 200;

const main = byId("main");
const question = byId("question");
let shown = {};
let latest = 0;
let updating = Promise.resolve();
let isUpdateDue = false;

async function show() {
  const turn = ++latest;
  const { view: asked, parameters } = here();
  const name = Object.hasOwn(TABS, asked) || Object.hasOwn(INNER, asked) ? asked : "recap";
  if (name !== shown.name) enter(name);
  if (document.activeElement !== question) question.value = (name === "search" && parameters.q) || "";
  main.ariaBusy = "true";
  get("status").then(showStatus, () => {});
  try {
    const view = await import(`./views/${name}.js`);
    const data = await view.load(parameters);
    if (turn === latest) present(name, JSON.stringify(data), () => view.render(data, parameters));
  } catch (error) {
    if (turn === latest) present(name, error.message, () => empty("This cannot be shown", error.message));
  }
}

function enter(name) {
  forget();
  for (const tab of byId("views").children) tab.ariaCurrent = tab.id === `to-${INNER[name] ?? name}` ? "page" : null;
}

/** Replace the view if anything is new, keeping the reader's place in it. */
function present(name, data, render) {
  main.ariaBusy = null;
  const hasMoved = location.hash !== shown.hash;
  if (!hasMoved && data === shown.data) return;
  const restoreFocus = rememberFocus(hasMoved);
  const content = render();
  if (content !== main.firstChild) main.replaceChildren(content);
  if (hasMoved && !(name === "map" && shown.name === "map")) scrollTo(0, 0);
  shown = { name, data, hash: location.hash };
  restoreFocus();
  if (hasMoved) main.querySelector("[data-reveal]")?.scrollIntoView({ block: "nearest" });
}

function rememberFocus(hasMoved) {
  const focused = document.activeElement;
  const item = main.contains(focused) && focused.closest("[data-key]");
  const position = hasMoved ? -1 : [...main.querySelectorAll(".row")].indexOf(item);
  return () => {
    if (focused.isConnected) return focused.focus({ preventScroll: true });
    const same = item && main.querySelector(`[data-key="${CSS.escape(item.dataset.key)}"]`);
    const rows = main.querySelectorAll(".row");
    (same || rows[Math.min(position, rows.length - 1)] || main).focus({ preventScroll: true });
  };
}

function showStatus(status) {
  byId("project").textContent = status.name;
  document.title = `${status.name} · knowledge-graph`;
  byId("to-review").dataset.count = status.candidates || "";
}

/** One update at a time, with a rest after each, however fast files change. */
function update() {
  if (isUpdateDue) return;
  isUpdateDue = true;
  updating = updating.then(async () => {
    isUpdateDue = false;
    await reload();
    await new Promise((resolve) => setTimeout(resolve, REST_MILLISECONDS));
  });
}

function reload() {
  forget();
  return show();
}

function search() {
  const address = link("search", { q: question.value.trim() });
  if (here().view === "search") location.replace(address);
  else if (question.value.trim()) location.assign(address);
}

let typingTimer;
question.addEventListener("input", () => {
  clearTimeout(typingTimer);
  typingTimer = setTimeout(search, TYPING_MILLISECONDS);
});
question.addEventListener("keydown", (event) => event.key === "Enter" && search());
byId("views").append(...Object.entries(TABS).map(([name, label]) => h("a", { id: `to-${name}`, href: link(name) }, label)));
addEventListener("hashchange", show);
addEventListener("outdated", ({ detail: updates }) => updates.push(reload()));
bindKeys();
await show();
requestAnimationFrame(() => listen(update));
