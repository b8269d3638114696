// Asking the server. Answers are kept until `forget`, so that choosing a module fetches only it.

const token = document.querySelector("meta[name=kg-token]").content;
const kept = new Map();

export function get(path, parameters = {}) {
  const address = `/api/${path}${queryOf(parameters)}`;
  if (!kept.has(address)) {
    kept.set(address, request(keyed(address)));
    kept.get(address).catch(() => kept.delete(address));
  }
  return kept.get(address);
}

export function post(path, body = {}) {
  const headers = { "X-KG-Token": token, "Content-Type": "application/json" };
  return request(`/api/${path}`, { method: "POST", headers, body: JSON.stringify(body) });
}

/** The address with the key that this page was opened with, for a request that takes no header. */
export function keyed(address) {
  const key = new URLSearchParams(location.search).get("key");
  return key ? `${address}${address.includes("?") ? "&" : "?"}key=${encodeURIComponent(key)}` : address;
}

export function forget() {
  kept.clear();
}

export function queryOf(parameters) {
  const pairs = Object.entries(parameters).flatMap(([key, values]) => [values].flat().map((value) => [key, value]));
  const query = new URLSearchParams(pairs.filter(([, value]) => value));
  return query.size ? `?${query}` : "";
}

async function request(address, options) {
  const response = await fetch(address, options).catch(() => {
    throw new Error("The dashboard has stopped. Start it again with `kg dashboard`.");
  });
  const answer = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(answer.error ?? "The server failed. Its terminal says why.");
  return answer;
}
