// Listening for changes. A hidden tab lets go, as a browser allows few connections to one server.

import { keyed } from "./api.js";
import { byId } from "./dom.js";

export function listen(onChange) {
  let source;
  let last = document.querySelector("meta[name=kg-state]").content;

  function connect() {
    source?.close();
    if (document.hidden) return;
    source = new EventSource(keyed("/api/changes"));
    source.onerror = () => show("Offline");
    source.onmessage = ({ data }) => {
      show("Live");
      const isAnotherRun = last.split(" ")[0] !== data.split(" ")[0];
      if (isAnotherRun) location.reload();
      else if (data !== last) onChange();
      last = data;
    };
  }

  document.addEventListener("visibilitychange", connect);
  connect();
}

function show(state) {
  if (byId("live").textContent !== state) byId("live").textContent = byId("live").dataset.state = state;
}
