/** GitHub Copilot CLI. */
import { fields, type Json } from "../json/read.js";
import type { Client, HookAnswer } from "./client.js";
import { finishWithNotice } from "./ending.js";
import {
  askingToStop,
  callOf,
  compactionEvent,
  feedbackOutput,
  forPerson,
  promptEvent,
  resultEvent,
} from "./events.js";

function decision(answer: HookAnswer, eventName: string): Json {
  // No other answer can end the turn.
  if (eventName === "PermissionRequest") {
    return answer.halt ? { behavior: "deny", interrupt: true, message: answer.feedback } : {};
  }
  const told = askingToStop(answer);
  return told.refuse ? feedbackOutput(told, eventName) : { additionalContext: told.feedback };
}

/** The person sees nothing of a hook but its lines of progress. */
function output(answer: HookAnswer, eventName: string): Json[] {
  const message = forPerson(answer);
  return [message ? { type: "progress", message } : {}, decision(answer, eventName)];
}

export const copilot: Client = {
  name: "copilot",
  title: "GitHub Copilot CLI",
  // Its User-Agent is that of OpenAI's SDK, and only a turn's first request has `x-interaction-type`.
  signature: ["x-initiator", /^(user|agent)$/],
  ending: finishWithNotice,
  events: {
    UserPromptSubmit: promptEvent,
    PreToolUse: (input) => ({
      kind: "call",
      call: { ...callOf(input), asksPermission: input.tool_name === "Bash" },
    }),
    PermissionRequest: () => ({ kind: "permission" }),
    PostToolUse: (input) =>
      resultEvent(input, { output: fields(input.tool_result).text_result_for_llm }),
    PostToolUseFailure: (input) => resultEvent(input, { output: input.error, isError: true }),
    PreCompact: compactionEvent,
  },
  output,
  // Only in this event does a sub-agent have its parent's session, and not one named as itself.
  normalize: (input) =>
    input.hookName === "permissionRequest"
      ? {
          ...input,
          hook_event_name: "PermissionRequest",
          session_id: input.agent_id ?? input.sessionId,
        }
      : input,
  // Claude Code's own input always names a transcript, and has no time.
  guest: { host: "claude", sent: (input) => "timestamp" in input && !("transcript_path" in input) },
  setup: {
    form: "flat",
    projectFolder: ".github",
    userFolder: (env, home) => env.COPILOT_HOME || `${home}/.copilot`,
    file: "hooks/loopbrake.json",
    matchers: { PermissionRequest: "bash|powershell" },
    nextStep:
      "Restart Copilot CLI if it is running. It runs hooks only in a folder that you trust.",
  },
};
