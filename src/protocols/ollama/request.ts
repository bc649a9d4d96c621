import { request as chat } from "../chat/request.js";
import type { RequestFormat } from "../protocol.js";
import { askAgain } from "../rescue.js";
import { STREAM_FIELD } from "../stream-field.js";

export const request: RequestFormat = {
  ...STREAM_FIELD,
  route: /\/api\/(chat|generate)\/?$/,
  streams: ({ body }) => Boolean(body.stream ?? true),
  instructionsOf: (body) => body.system ?? chat.instructionsOf?.(body),
  plainPromptOf: ({ prompt }) => prompt,
  continuation: (rescue) => (rescue.style === "ask" ? askAgain(rescue) : undefined),
  // It depends on the model, and some then send fresh reasoning as the answer, `</think>` and all.
  notContinued: ["prefill"],
};
