// Where the page is. All of it lies in the address, so Back and bookmarks work.

import { queryOf } from "./api.js";

export const link = (view, parameters = {}) => `#/${view}${queryOf(parameters)}`;
export const entryLink = (id) => link("entry", { id });
export const whyLink = (name) => link("why", { name });
export const moduleLink = (module) => link("map", { module });

export function here() {
  const [, view, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/s);
  return { view, parameters: Object.fromEntries(new URLSearchParams(query)) };
}

/** This place with some parameters changed, on its first page unless they name another. */
export function varied(changes) {
  const { view, parameters } = here();
  return link(view, { ...parameters, offset: 0, ...changes });
}
