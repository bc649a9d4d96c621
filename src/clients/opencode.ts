/**
 * opencode. It has plugins in place of commands, so src/hook/opencode-plugin.ts gives each event
 * the shape of the other clients' input, and carries out the answer itself.
 */
import type { ToolResult } from "../core/agent-options.js";
import { fields, items } from "../json/read.js";
import type { Client } from "./client.js";
import { finishWithNotice } from "./ending.js";
import { callEvent, callOf, compactionEvent, promptEvent, resultEvent } from "./events.js";

/** An MCP tool's response has `content` in place of `output`. */
function resultOf(response: unknown): ToolResult {
  const { output, content, metadata, isError } = fields(response);
  const { exit } = fields(metadata);
  return {
    output: output ?? content,
    isError: isError ? true : undefined,
    exitCode: typeof exit === "number" ? exit : undefined,
  };
}

export const opencode: Client = {
  name: "opencode",
  title: "opencode",
  signature: ["user-agent", /^opencode\//],
  // It retries without end after a finish reason that it does not know, such as "repetition".
  ending: finishWithNotice,
  events: {
    "chat.message": promptEvent,
    "tool.execute.before": callEvent,
    "tool.execute.after": (input) => resultEvent(input, resultOf(input.tool_response)),
    // A tool that throws has no `after`: its error is first seen in the next request's messages.
    "experimental.chat.messages.transform": ({ failures }) => ({
      kind: "round",
      over: true,
      steps: items(failures)
        .map(fields)
        .map((step) => ({ call: callOf(step), result: { output: step.error, isError: true } })),
    }),
    "session.compacted": compactionEvent,
  },
  output: (answer) => ({ ...answer }),
  setup: {
    form: "plugin",
    projectFolder: ".opencode",
    userFolder: (env, home) =>
      env.OPENCODE_CONFIG_DIR || `${env.XDG_CONFIG_HOME || `${home}/.config`}/opencode`,
    file: "plugins/loopbrake.js",
    nextStep: "Restart opencode if it is running.",
  },
};
