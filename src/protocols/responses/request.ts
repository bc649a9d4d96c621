import { request as chat } from "../chat/request.js";
import { string } from "../json.js";
import type { RequestFormat } from "../protocol.js";
import { askAgain, type Continuation, flagsOf, inlineTurn, type Rescue } from "../rescue.js";
import { STREAM_FIELD, STREAM_ON } from "../stream-field.js";

function continuation(rescue: Rescue): Continuation {
  const { style, reasoning, inline } = rescue;
  if (style === "ask") return askAgain(rescue);
  const content = [{ type: "reasoning_text", text: reasoning }];
  const item =
    inline || style === "prefill"
      ? { type: "message", ...inlineTurn(rescue) }
      : { type: "reasoning", summary: [], content };
  return { messages: [item], fields: flagsOf(style) };
}

export const request: RequestFormat = {
  ...STREAM_FIELD,
  route: /\/responses\/?$/,
  asStream: ({ body }) => (body.background ? undefined : { edits: [STREAM_ON] }),
  instructionsOf: (body) => body.instructions ?? chat.instructionsOf?.({ messages: body.input }),
  plainPromptOf: ({ input }) => string(input),
  continuation,
};
