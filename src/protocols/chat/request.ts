import { fields, items } from "../../json/read.js";
import type { RequestFormat } from "../protocol.js";
import { askAgain, type Continuation, flagsOf, inlineMessage, type Rescue } from "../rescue.js";
import { isStreamable, STREAM_FIELD, STREAM_ON } from "../stream-field.js";
import { isInstruction } from "./history.js";

function continuation(rescue: Rescue): Continuation {
  const { style, reasoning, inline } = rescue;
  if (style === "ask") return askAgain(rescue);
  // With no flag to say so, a message with only `reasoning_content` is taken to be reasoning still.
  if (inline || style === "prefill")
    return { messages: [inlineMessage(rescue)], fields: flagsOf(style) };
  const message = { role: "assistant", reasoning_content: reasoning, content: "" };
  // vLLM has renamed the field.
  return {
    messages: [style === "vllm" ? { ...message, reasoning } : message],
    fields: flagsOf(style),
  };
}

export const request: RequestFormat = {
  ...STREAM_FIELD,
  route: /\/chat\/completions\/?$/,
  asStream({ body }) {
    if (!isStreamable(body)) return undefined;
    if (Number(body.best_of) > 1 || items(body.modalities).includes("audio")) return undefined;
    // A stream leaves the token counts out unless it is asked for them.
    return { edits: [STREAM_ON, { path: ["stream_options"], set: { include_usage: true } }] };
  },
  shapingOf: (body) => ({
    forcedCall: "function" in fields(body.tool_choice),
    requiredCall: body.tool_choice === "required",
    maxTokens: Number(body.max_completion_tokens ?? body.max_tokens) || undefined,
  }),
  continuation,
  switchesOnReasoning({ chat_template_kwargs }) {
    const { enable_thinking, thinking } = fields(chat_template_kwargs);
    return (enable_thinking ?? thinking) === true;
  },
  instructionsOf({ messages }) {
    const first = fields(items(messages)[0]);
    return isInstruction(first) ? first.content : undefined;
  },
};
