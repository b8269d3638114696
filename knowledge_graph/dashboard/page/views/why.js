import { get } from "../api.js";
import { empty, page } from "../parts.js";
import { reasons, whyForm } from "../reasons.js";

const form = whyForm();

export const load = ({ name }) => name && get("why", { name }).catch((error) => ({ error: error.message }));

export function render(found, { name = "" }) {
  if (document.activeElement !== form.firstChild) form.firstChild.value = name;
  const lead = "The commits and rules behind a line, a symbol (file#name) or a commit.";
  if (!found) return page("Why", lead, form);
  const isEmpty = !found.error && !found.commits && !found.entries.length;
  if (isEmpty) return page("Why", lead, form, empty("No rule applies there", "Add a line, as in `:42`, for the commits behind it."));
  return page("Why", lead, form, found.error ? empty("No answer", found.error) : reasons(found));
}
