import type { RequestFormat } from "../protocol.js";
import { askAgain, type Continuation, inlineMessage, type Rescue } from "../rescue.js";
import { STREAM_FIELD } from "../stream-field.js";

function continuation(rescue: Rescue): Continuation {
  if (rescue.style === "ask") return askAgain(rescue);
  if (rescue.inline) return { messages: [inlineMessage(rescue)] };
  // This route has no flags: it is the text after the thinking that closes it.
  const content = [
    { type: "thinking", thinking: rescue.reasoning },
    { type: "text", text: "\n\n" },
  ];
  return { messages: [{ role: "assistant", content }] };
}

export const request: RequestFormat = {
  ...STREAM_FIELD,
  route: /\/v1\/messages\/?$/,
  instructionsOf: ({ system }) => system,
  continuation,
  notContinued: ["vllm"],
};
