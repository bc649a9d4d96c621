/** What the protocols share of a rescue: the second request's last messages, and the usage. */

import { THINK_ENDING, THINK_OPEN } from "../conversation/think.js";
import { isRecord } from "../core/checks.js";
import { fields, type Json, Verbatim } from "../json/read.js";

export const RESCUE_STYLES = ["llama.cpp", "vllm", "prefill", "ask"] as const;
export type RescueStyle = (typeof RESCUE_STYLES)[number];

/** What a second request is made from. It is plain data. */
export interface Rescue {
  style: RescueStyle;
  /** With its loop trimmed, and with no tags. It may be empty. */
  reasoning: string;
  /** Whether it has to go in the text, between tags, because a field for it would be ignored. */
  inline: boolean;
  feedback: string;
  /** If the loop was in the answer: that answer as the client has it, for the model to go on with. */
  answer?: string;
}

/** What a second request adds to the first. */
export interface Continuation {
  messages: Json[];
  fields?: Json;
}

const CONTINUE_FINAL_MESSAGE = { "llama.cpp": "content", vllm: true };

/** What makes a server go on with a partial message, on its OpenAI routes. */
export const flagsOf = (style: RescueStyle): Json =>
  style === "ask" || style === "prefill"
    ? {}
    : { continue_final_message: CONTINUE_FINAL_MESSAGE[style], add_generation_prompt: false };

/** The `ask` style, where messages are a role and a string. Providers refuse an empty one. */
export const askAgain = ({ reasoning, feedback }: Rescue): Continuation => ({
  messages: [
    ...(reasoning ? [{ role: "assistant", content: reasoning }] : []),
    { role: "user", content: feedback },
  ],
});

/** A partial message that has its closed reasoning in its text. */
export const inlineMessage = ({ reasoning }: Rescue): Json => ({
  role: "assistant",
  content: `${THINK_OPEN}\n${reasoning}${THINK_ENDING}`,
});

/** A number such as the cost `1.2e-05` was kept as it was written. */
const plain = (value: unknown): unknown => (value instanceof Verbatim ? value.toJSON() : value);

/** Adds the first pass's token counts to the second's. */
export function sumUsage(earlier: unknown, usage: unknown): Json {
  const sum = { ...fields(earlier), ...fields(usage) };
  for (const [name, given] of Object.entries(fields(earlier))) {
    const count = plain(given);
    const more = plain(fields(usage)[name]) ?? (isRecord(count) ? {} : 0);
    if (typeof count === "number" && typeof more === "number") sum[name] = count + more;
    else if (isRecord(count) && isRecord(more)) sum[name] = sumUsage(count, more);
  }
  return sum;
}
