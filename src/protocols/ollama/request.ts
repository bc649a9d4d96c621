import { request as chat } from "../chat/request.js";
import type { RequestFormat } from "../protocol.js";
import { askAgain, inlineMessage } from "../rescue.js";
import { STREAM_FIELD } from "../stream-field.js";

export const request: RequestFormat = {
  ...STREAM_FIELD,
  route: /\/api\/(chat|generate)\/?$/,
  streams: ({ body }) => Boolean(body.stream ?? true),
  instructionsOf: (body) => body.system ?? chat.instructionsOf?.(body),
  plainPromptOf: ({ prompt }) => prompt,
  continuation(rescue) {
    if (rescue.style === "ask") return askAgain(rescue);
    if (rescue.style !== "prefill") return undefined;
    // Ollama goes on with a last message that is the assistant's, and text closes its thinking.
    const message = { role: "assistant", thinking: rescue.reasoning, content: "\n\n" };
    return { messages: [rescue.inline ? inlineMessage(rescue) : message] };
  },
};
