/** OpenAI's Codex. */
import type { Json } from "../json/read.js";
import type { Answer, Client } from "./client.js";
import { finishWithNotice } from "./ending.js";
import {
  callOf,
  compactionEvent,
  feedbackOutput,
  promptEvent,
  replyEvent,
  resultEvent,
  turnOutput,
} from "./events.js";

const GIVE_UP = "Every call will be refused until the user replies, so stop and explain.";

/**
 * No tool's hook can end the turn, and with `continue: false` beside a denial Codex runs the call
 * anyway. So a halt refuses each call, and tells the model to end the turn itself.
 */
function output(answer: Answer, eventName: string): Json {
  if (eventName === "Stop") return turnOutput(answer);
  const feedback = answer.halt ? `${answer.feedback} ${GIVE_UP}` : answer.feedback;
  return { systemMessage: answer.message, ...feedbackOutput({ ...answer, feedback }, eventName) };
}

export const codex: Client = {
  name: "codex",
  title: "Codex",
  userAgent: /^codex[_ -]/i,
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
    form: "settings",
    projectFolder: ".codex",
    userFolder: (env, home) => env.CODEX_HOME || `${home}/.codex`,
    file: "hooks.json",
    // Codex may be started in any folder of a repository, and runs its hooks there.
    projectRoot: ({ isRepository }) =>
      isRepository ? "$(git rev-parse --show-toplevel)" : undefined,
    nextStep:
      "Codex skips a new or changed hook until you approve it: start Codex and open /hooks.",
  },
};
