// Passes OpenCode's events to knowledge-graph, and its answers to the model.
// Commit it, but do not edit it: `kg install` replaces it.
import { execFile } from "node:child_process";
import { readFile, stat } from "node:fs/promises";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const LAUNCHER = ".claude/skills/knowledge-graph/scripts/kg";
// Windows has no `sh` on its PATH, but git runs an alias in its own.
const ALIAS = `alias.kg=!unset GIT_DIR; sh ${LAUNCHER} hook opencode`;
const CHANGING = "CHANGING_TOOLS".split("|");
const WATCHED = "WATCHED_TOOLS".split("|");
const LARGEST_FILE = 2_000_000;

// Whatever goes wrong, the answer is empty: an exception would deny the call.
function ask(payload) {
  return new Promise((answer) => {
    const args = ["--git-dir=none", "-c", ALIAS, "kg"];
    const options = { cwd: ROOT, timeout: 10_000, windowsHide: true };
    const hook = execFile("git", args, options, (_, out) => answer(out));
    hook.stdin.on("error", () => {});
    hook.stdin.end(JSON.stringify(payload));
  })
    .then((out) => ({ ...JSON.parse(out) }))
    .catch(() => ({}));
}

async function textOf(path) {
  const { size } = await stat(path);
  return size <= LARGEST_FILE ? readFile(path, "utf8") : "";
}

export const KnowledgeGraph = async ({ client, directory }) => {
  const parents = new Map(); // The main session, by a subagent's.
  const started = new Set();
  const held = new Set();
  const calls = new Map();
  const waiting = new Map(); // What was said while no message was at hand.
  let reporting = Promise.resolve();

  async function fire(event, id, fields) {
    const reply = await ask({
      hook_event_name: event,
      session_id: parents.get(id) ?? id,
      agent_id: parents.has(id) ? id : "",
      cwd: directory,
      ...fields,
    });
    if (reply.systemMessage) {
      const body = { message: reply.systemMessage, variant: "info" };
      client.tui.showToast({ body }).catch(() => {});
    }
    return { ...reply, ...reply.hookSpecificOutput };
  }

  async function hear(event, id, fields) {
    await reporting;
    const earlier = waiting.get(id);
    waiting.delete(id);
    const { additionalContext } = await fire(event, id, fields);
    return [earlier, additionalContext].filter(Boolean).join("\n");
  }

  async function endTurn(id) {
    const fields = { stop_hook_active: held.delete(id) };
    const { reason } = await fire("Stop", id, fields);
    if (!reason) return;
    held.add(id);
    const parts = [{ type: "text", text: reason, synthetic: true }];
    await client.session.promptAsync({ path: { id }, body: { parts } });
  }

  async function report({ type, properties }) {
    const { sessionID: id, part } = properties;
    if (type === "session.error") {
      held.add(id); // A turn that the user stopped is not taken up again.
    } else if (type === "session.idle" && !parents.has(id)) {
      await endTurn(id);
    } else if (type === "session.compacted") {
      const reply = await fire("SessionStart", id, { source: "compact" });
      waiting.set(id, reply.additionalContext);
    } else if (part?.state?.status === "error" && calls.delete(part.callID)) {
      await fire("PostToolUseFailure", id, {
        tool_name: part.tool,
        tool_input: part.state.input,
        tool_use_id: part.callID,
        error: part.state.error,
      });
    }
  }

  return {
    // OpenCode does not wait for this one, so the next message does.
    event: async ({ event }) => {
      const { id, parentID } = event.properties?.info ?? {};
      if (event.type === "session.created" && parentID) {
        parents.set(id, parents.get(parentID) ?? parentID);
      }
      reporting = reporting.then(() => report(event)).catch(() => {});
    },

    "chat.message": async ({ sessionID: id }, { message, parts }) => {
      const said = [];
      if (!started.has(id)) {
        started.add(id);
        const event = parents.has(id) ? "SubagentStart" : "SessionStart";
        said.push(await hear(event, id, { source: "startup" }));
      }
      const typed = parts.filter((p) => p.type === "text" && !p.synthetic);
      if (typed.length) {
        held.delete(id);
        const prompt = typed.map((part) => part.text).join("\n");
        said.push(await hear("UserPromptSubmit", id, { prompt }));
      }
      const text = said.filter(Boolean).join("\n");
      if (!text || !parts.length) return;
      const place = { sessionID: id, messageID: message.id };
      const part = { id: `${parts.at(-1).id}kg`, type: "text", text };
      parts.push({ ...part, ...place, synthetic: true });
    },

    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      if (!WATCHED.includes(tool)) return;
      if (CHANGING.includes(tool)) {
        const call = { tool_name: tool, tool_input: args };
        const reply = await fire("PreToolUse", sessionID, call);
        if (reply.permissionDecision === "deny") {
          throw new Error(reply.permissionDecisionReason);
        }
      }
      // Afterwards, nothing tells what a file held that is written whole.
      const path = tool === "write" && resolve(directory, `${args?.filePath}`);
      const original = path ? await textOf(path).catch(() => "") : "";
      calls.set(callID, { began: Date.now(), original });
    },

    "tool.execute.after": async ({ tool, sessionID, callID, args }, result) => {
      const call = calls.get(callID);
      if (!calls.delete(callID) || !result) return;
      const { output, metadata } = result;
      const { original } = call;
      const text = await hear("PostToolUse", sessionID, {
        tool_name: tool,
        tool_input: args,
        tool_use_id: callID,
        tool_response: { output, original, exit: metadata?.exit },
        duration_ms: Date.now() - call.began,
      });
      if (text) result.output += `\n\n${text}`;
    },

    "experimental.session.compacting": async ({ sessionID }, { context }) => {
      const { additionalContext } = await fire("PreCompact", sessionID);
      if (additionalContext) context.push(additionalContext);
    },

    dispose: async () => {
      await reporting;
      const main = [...started].filter((id) => !parents.has(id));
      await Promise.all(main.map((id) => fire("SessionEnd", id)));
    },
  };
};
