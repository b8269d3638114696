import { get } from "../api.js";
import { lineChart } from "../chart.js";
import { h } from "../dom.js";
import { bar, card, choices, empty, facts, hint, page, stat } from "../parts.js";
import { counted, day, percent } from "../words.js";

const SERIES = [
  ["hit_at_3", "Prediction", "covered"],
  ["most_edited_hit_at_3", "Always naming the most edited", "plain"],
];

export const load = () => get("backtest");

export function render(report, parameters) {
  if (!report.commits) return page("Backtest", "", empty("Nothing to replay yet", "Prediction is tested on this repository's own commits, once there are enough of them."));
  const level = parameters.level === "modules" ? "modules" : "files";
  const found = report[level];
  const series = SERIES.map(([key, label, tone]) => ({ label, tone, values: found.periods.map((each) => each[key]) }));
  const band = ({ confidence, right, guesses }) => [`${percent(confidence)} sure`, h(".measure", bar(right), `${percent(right)} of ${guesses}`)];
  return page("Backtest", `${counted(report.commits, "commit")} replayed, each from one of its files and the history before it. What else changed?`,
    choices("level", { "": "Files", modules: "Modules" }),
    h(".stats",
      stat("Hit in the first three", percent(found.hit_at_3), `${percent(found.most_edited_hit_at_3)} by naming the most edited`),
      stat("Precision", percent(found.precision), "of the confident answers were right"),
      stat("Coverage", percent(found.coverage), "of commits got a confident answer")),
    card("A right answer in the first three, over time", lineChart(found.periods.map((each) => day(each.until)), series)),
    card("How often a guess was right, by how sure it was", facts(found.reliability.map(band)), hint(found.gate
      ? `Answers about ${level} are confident from ${percent(found.gate)}.`
      : `Hooks stay quiet about ${level}: too many confident guesses were wrong here.`)));
}
