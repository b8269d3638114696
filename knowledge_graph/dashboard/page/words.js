// Numbers, times and the product's terms, in words.

const UNITS = [["year", 31_557_600], ["month", 2_629_800], ["day", 86_400], ["hour", 3600], ["minute", 60]];
// As Python rounds, so that the page and the command line agree.
const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0, roundingMode: "halfEven" });

const ORIGINS = {
  prose: "written by hand",
  stated: "stated by a person",
  history: "mined from git history",
  conversation: "drawn from a conversation",
  failure: "drawn from failures",
  unknown: "of unknown origin",
};

export function origin(entry) {
  if (entry.meta.worded !== "agent") return ORIGINS[entry.origin];
  return entry.origin === "stated" ? "worded by an agent" : `worded by an agent, ${ORIGINS[entry.origin]}`;
}

export const number = (count) => String(count).replace(/\B(?=(\d{3})+$)/g, ",");
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const percent = (share) => (share === null ? "–" : `${WHOLE.format(share * 100)}%`);
export const moduleName = (module) => (module === "." ? "(root)" : module);
export const place = ({ path, line }) => (line ? `${path}:${line}` : path);
export const day = (seconds) => new Date(seconds * 1000).toLocaleDateString("en", { dateStyle: "medium" });

export function ago(seconds) {
  const passed = Date.now() / 1000 - seconds;
  const [unit, length] = UNITS.find(([, size]) => passed >= size) ?? [];
  return unit ? `${counted(Math.floor(passed / length), unit)} ago` : "just now";
}

export function warnings({ warnings: known, last_fault: fault }) {
  const isRecent = fault && Date.now() / 1000 - fault.t < 86_400;
  return isRecent ? [...known, `The ${fault.where} failed ${ago(fault.t)}: ${fault.error}`] : known;
}

export function activity(module) {
  const nouns = ["commit", "edit", "failure"].filter((noun) => module[`${noun}s`]);
  return nouns.map((noun) => counted(module[`${noun}s`], noun)).join(", ") || "No recent work";
}
