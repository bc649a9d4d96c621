/** Gemini CLI. */
import type { ToolResult } from "../core/agent-options.js";
import { fields, type Json } from "../json/read.js";
import type { Client, HookAnswer } from "./client.js";
import { finishWithNotice } from "./ending.js";
import {
  callEvent,
  compactionEvent,
  feedbackOutput,
  promptEvent,
  replyEvent,
  resultEvent,
  turnOutput,
} from "./events.js";

function resultOf(response: unknown): ToolResult {
  const { llmContent, error } = fields(response);
  return { output: llmContent ?? response, isError: error ? true : undefined };
}

function output(answer: HookAnswer, eventName: string): Json {
  const told = answer.refuse
    ? { decision: "deny", reason: answer.feedback }
    : feedbackOutput(answer, eventName);
  return { ...turnOutput(answer), ...told };
}

export const gemini: Client = {
  name: "gemini",
  title: "Gemini CLI",
  signature: ["user-agent", /^GeminiCLI/],
  ending: finishWithNotice,
  events: {
    BeforeAgent: promptEvent,
    BeforeTool: callEvent,
    AfterTool: (input) => resultEvent(input, resultOf(input.tool_response)),
    PreCompress: compactionEvent,
    AfterAgent: (input) => replyEvent(input, input.prompt_response),
  },
  output,
  setup: {
    form: "grouped",
    projectFolder: ".gemini",
    userFolder: (env, home) => `${env.GEMINI_CLI_HOME || home}/.gemini`,
    file: "settings.json",
    // The "auto" event comes before every pass, whether or not anything is then compressed.
    matchers: { PreCompress: "manual" },
    nextStep: "Restart Gemini CLI if it is running. It runs hooks only in a folder that you trust.",
  },
};
