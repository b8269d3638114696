// An entry in a list.

import { h } from "./dom.js";
import { badge, details, prose, row } from "./parts.js";
import { entryLink } from "./route.js";
import { moduleName, origin, place } from "./words.js";

const SECTIONS = { prohibition: "Prohibition", "when-changing": "When changing", convention: "Convention" };
const CONTEXT = { support: "", command: "Running ", doubt: "Not admitted: " };

export const headline = (entry) => entry.text.split("\n")[0] || "Its words were private, and were not kept.";

export function badges(entry) {
  const forbids = entry.kind === "rule" && entry.section === "prohibition";
  return [
    entry.status === "candidate" && badge("Candidate", "waiting"),
    entry.status === "local" && badge("Local", "covered"),
    entry.status === "withdrawn" && badge("Withdrawn"),
    entry.status === "superseded" && badge("Superseded"),
    (entry.stale || entry.freshness?.state === "stale") && badge("Stale", "stale"),
    entry.kind === "note" && badge(entry.meta.personal ? "Personal note" : "Note"),
    entry.kind === "rule" && entry.status !== "withdrawn" && badge(SECTIONS[entry.section], forbids ? "blind" : "plain"),
    entry.meta.enforce && badge("Enforced", "blind"),
  ];
}

export function entryRow(entry, { brief = false } = {}) {
  const where = entry.status === "admitted" ? place(entry) : entry.kind === "rule" && moduleName(entry.module);
  return row(entryLink(entry.id), h("p.clamped", prose(headline(entry))),
    details(badges(entry), where && h("span.path", where), !brief && origin(entry)));
}

/** Why a candidate is proposed. */
export function reasons(candidate) {
  const given = Object.entries(CONTEXT).filter(([key]) => candidate.context[key]);
  return given.map(([key, lead]) => h("p.hint", lead, prose(candidate.context[key])));
}
