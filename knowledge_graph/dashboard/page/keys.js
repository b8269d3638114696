// Keys that work everywhere. The map has its own.

import { undoLast } from "./decisions.js";
import { byId } from "./dom.js";

const main = byId("main");

const ACTIONS = {
  "/": () => byId("question").select(),
  "?": () => byId("keys").showModal(),
  t: () => byId("theme").click(),
  m: () => main.querySelector(".map")?.focus(),
  j: () => step(1),
  k: () => step(-1),
  a: () => press("a"),
  r: () => press("r"),
  e: () => press("e"),
  w: () => press("w"),
  u: undoLast,
};

export function bindKeys() {
  byId("help").onclick = ACTIONS["?"];
  byId("close-keys").onclick = () => byId("keys").close();
  byId("skip").onclick = () => main.focus();
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
    const action = event.target.matches("input") ? inField(event) : (ACTIONS[event.key] ?? goTo(event.key));
    if (!action) return;
    event.preventDefault();
    // Holding a key down must not admit a whole queue.
    if (!event.repeat || "jk".includes(event.key)) action();
  });
}

function inField({ key, target }) {
  if (key === "Escape") return () => main.focus();
  if (key === "ArrowDown" && target.id === "question") return () => step(1);
}

function goTo(key) {
  const tab = byId("views").children[Number(key) - 1];
  return tab && (() => tab.click());
}

function step(by) {
  const rows = [...main.querySelectorAll(".row")];
  const at = rows.indexOf(document.activeElement.closest(".row"));
  rows[Math.max(0, at + by)]?.focus();
}

function press(key) {
  const item = document.activeElement.closest("article") ?? main.querySelector("article.only");
  item?.querySelector(`[aria-keyshortcuts=${key}]`)?.click();
}
