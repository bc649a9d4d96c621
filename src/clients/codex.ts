/** OpenAI's Codex. */
import type { Json } from "../json/read.js";
import type { Client, HookAnswer } from "./client.js";
import { finishWithNotice } from "./ending.js";
import {
  askingToStop,
  callOf,
  compactionEvent,
  feedbackOutput,
  forPerson,
  promptEvent,
  replyEvent,
  resultEvent,
  turnOutput,
} from "./events.js";

/**
 * No tool's hook can end the turn, and with `continue: false` beside a denial Codex runs the call
 * anyway. So a halt refuses each call, and tells the model to end the turn itself.
 */
function output(answer: HookAnswer, eventName: string): Json {
  if (eventName === "Stop") return turnOutput(answer);
  return { systemMessage: forPerson(answer), ...feedbackOutput(askingToStop(answer), eventName) };
}

export const codex: Client = {
  name: "codex",
  title: "Codex",
  signature: ["user-agent", /^codex[_ -]/i],
  // It ends its turn on `response.incomplete` too, but gives no word of why.
  ending: finishWithNotice,
  events: {
    UserPromptSubmit: promptEvent,
    // A command's result comes whatever its exit code; any other tool's only if it succeeds.
    PreToolUse: (input) => ({
      kind: "call",
      call: { ...callOf(input), failsSilently: input.tool_name !== "Bash" },
    }),
    PostToolUse: (input) => resultEvent(input, { output: input.tool_response }),
    PostCompact: compactionEvent,
    Stop: (input) => replyEvent(input, input.last_assistant_message),
  },
  output,
  setup: {
    form: "grouped",
    projectFolder: ".codex",
    userFolder: (env, home) => env.CODEX_HOME || `${home}/.codex`,
    file: "hooks.json",
    nextStep:
      "Codex skips a new or changed hook until you approve it: start Codex and open /hooks.",
  },
};
