import { fields, items, type Json } from "../../json/read.js";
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

/**
 * The least that gets a model out of its loop. A higher temperature alone seldom did, and llama.cpp's
 * penalty sees only the last 64 tokens unless it is told otherwise.
 */
const SAMPLING = { temperature: 0.7, frequency_penalty: 0.5, repeat_last_n: 1024 };

function carryOn({ style, reasoning, answer }: Rescue, body: Readonly<Json>) {
  // A grammar would start again from its top, in the middle of the answer.
  const format = fields(body.response_format).type ?? "text";
  if (format !== "text" || body.grammar || body.json_schema) return undefined;
  if (Number(body.n) > 1 || fields(items(body.messages).at(-1)).role === "assistant")
    return undefined;
  const raised = Object.entries(SAMPLING).filter(([name, least]) => !(Number(body[name]) >= least));
  return {
    messages: [{ role: "assistant", reasoning_content: reasoning || undefined, content: answer }],
    fields: { ...flagsOf(style), ...Object.fromEntries(raised) },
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
  carryOn,
  switchesOnReasoning({ chat_template_kwargs }) {
    const { enable_thinking, thinking } = fields(chat_template_kwargs);
    return (enable_thinking ?? thinking) === true;
  },
  instructionsOf({ messages }) {
    const first = fields(items(messages)[0]);
    return isInstruction(first) ? first.content : undefined;
  },
};
