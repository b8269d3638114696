// Deciding on an entry, and taking that back.

import { get, post } from "./api.js";
import { h } from "./dom.js";
import { headline } from "./entries.js";
import { ask, field } from "./forms.js";
import { card, hint, prose, row, toast } from "./parts.js";
import { place } from "./words.js";

// After a decision the next row slides under the pointer, and must not get the second of two clicks.
const SETTLING_MILLISECONDS = 1000;
const CHECK_FIELDS = {
  command: ["Commands to refuse, one a line", "npm install"],
  protect: ["Paths to protect, one a line", "dist/**"],
  pattern: ["Text that no edit may add", "verify=False"],
};

const undoable = [];
let isBusy = false;
let settledAt = 0;

export function decisions(entry) {
  const isLocal = entry.status === "local";
  const isRule = entry.kind === "rule" && entry.status !== "withdrawn";
  const button = (spec, label, key, action) =>
    h(spec, { "aria-keyshortcuts": key, onclick: (event) => isMeant(event) && action(entry) }, label);
  return h(".actions",
    entry.status === "candidate" && button("button.primary", "Admit", "a", admit),
    isLocal && button("button.primary", "Share", "a", admit),
    isRule && entry.origin !== "prose" && button("button", "Reword…", "r", reword),
    isRule && entry.status !== "candidate" && button("button", entry.meta.enforce ? "Check…" : "Enforce…", "e", enforce),
    isLocal && button("button", "Drop", "w", drop),
    !isLocal && entry.status !== "withdrawn" && button("button", "Withdraw…", "w", withdraw));
}

/** What was decided on this page, the latest first. */
export function decided() {
  const item = (each) => row(undefined, h(".spread", h("span", `${each.verb}: `, prose(each.text)), undoButton(each)));
  return undoable.length && card("Decided just now", undoable.toReversed().map(item));
}

export function undoLast() {
  if (undoable.length) undo(undoable.at(-1));
}

export const backtest = (lines) => lines.map((line) => h("p.hint.lines", prose(line)));

// A click from the keyboard has no `detail`.
const isMeant = (event) => !isBusy && (!event.detail || performance.now() > settledAt);

const undoButton = (decision) => h("button", { onclick: (event) => isMeant(event) && undo(decision) }, "Undo");

async function send(path, body, note) {
  isBusy = true;
  try {
    note(await post(path, body));
    const updates = [];
    dispatchEvent(new CustomEvent("outdated", { detail: updates }));
    settledAt = Infinity;
    Promise.all(updates).finally(() => (settledAt = performance.now() + SETTLING_MILLISECONDS));
  } finally {
    isBusy = false;
  }
}

function decide(entry, action, body, verb, remark) {
  return send(`entries/${entry.id}/${action}`, body, (answer) => {
    const decision = { name: answer.undo, verb, text: headline(entry) };
    undoable.push(decision);
    toast(`${verb}${remark(answer)}`, h("button", { onclick: () => undo(decision) }, "Undo"));
  });
}

function undo(decision) {
  const note = () => {
    undoable.splice(undoable.indexOf(decision), 1);
    toast("Undone.");
  };
  if (!isBusy) send(`undo/${decision.name}`, {}, note).catch((error) => toast(error.message));
}

function admit(entry) {
  const remark = ({ entries: [admitted] }) => {
    const alike = admitted.similar.map((other) => `${other.relation} of \`${other.id}\``);
    return ` at \`${place(admitted)}\`. Commit it for your team.${alike.length ? ` It may be a ${alike.join(", or a ")}.` : ""}`;
  };
  decide(entry, "admit", {}, entry.status === "local" ? "Shared" : "Admitted", remark).catch((error) => toast(error.message));
}

function drop(entry) {
  decide(entry, "withdraw", {}, "Dropped", () => ".").catch((error) => toast(error.message));
}

function withdraw(entry) {
  const remark = () => {
    if (entry.origin === "prose") return `. It is your own text, so it still stands at \`${place(entry)}\`, where hosts read it.`;
    return entry.meta.personal ? "." : ". Commit `.knowledge/withdrawn/` so that it stays out for teammates too.";
  };
  const content = [
    h("p.clamped", prose(headline(entry))),
    field("reason", "Why is it wrong?", { required: true }),
    !entry.meta.personal && hint("Teammates will see this reason."),
  ];
  ask("Withdraw it?", content, { Withdraw: (values) => decide(entry, "withdraw", values, "Withdrawn", remark) });
}

function reword(entry) {
  const content = field("text", "The rule", { required: true, rows: 3 }, entry.text);
  ask("Reword it", content, { Save: (values) => decide(entry, "reword", values, "Reworded", () => ".") });
}

function enforce(entry) {
  const outcome = h("", { role: "status" });
  const fields = Object.entries(CHECK_FIELDS).map(([key, [label, example]]) =>
    field(key, label, { placeholder: `such as ${example}`, rows: key !== "pattern" && 2 }, entry.meta[key]));
  const filled = (values) => ({ ...values, pattern: values.pattern === entry.meta.pattern ? "" : values.pattern });
  const tryOut = async (values) => {
    const trial = await get(`entries/${entry.id}/trial`, filled(values));
    outcome.replaceChildren(h("p", prose(`With this check, it ${trial.check}.`)), ...backtest(trial.backtest));
  };
  ask("Enforce it", [h("p.clamped", prose(entry.text)), fields, hint("A field that is left empty stays as it was."), outcome], {
    Enforce: (values) => decide(entry, "enforce", filled(values), "Enforced", ({ check }) => `. It now ${check}.`),
    "Try on the past": tryOut,
  });
}
