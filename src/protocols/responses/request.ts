import { string } from "../../json/read.js";
import { request as chat } from "../chat/request.js";
import type { RequestFormat } from "../protocol.js";
import { askAgain, type Continuation, flagsOf, inlineMessage, type Rescue } from "../rescue.js";
import { STREAM_FIELD } from "../stream-field.js";

/** vLLM goes on with a last message that says it is unfinished. A reasoning item would stay open. */
const unfinished = (text: unknown) => ({
  ...{ type: "message", id: "msg_loopbrake", role: "assistant", status: "incomplete" },
  content: [{ type: "output_text", text, annotations: [] }],
});

function continuation(rescue: Rescue): Continuation {
  const { style, reasoning, inline } = rescue;
  const fields = flagsOf(style);
  if (style === "vllm") return { messages: [unfinished(inlineMessage(rescue).content)], fields };
  if (style === "ask" || style === "prefill" || inline) {
    const messages = style === "ask" ? askAgain(rescue).messages : [inlineMessage(rescue)];
    // llama.cpp refuses an assistant's message that has no type.
    return { messages: messages.map((message) => ({ type: "message", ...message })), fields };
  }
  const content = [{ type: "reasoning_text", text: reasoning }];
  return { messages: [{ type: "reasoning", summary: [], content }], fields };
}

export const request: RequestFormat = {
  ...STREAM_FIELD,
  route: /\/responses\/?$/,
  shapingOf: (body) => ({ maxTokens: Number(body.max_output_tokens) || undefined }),
  instructionsOf: (body) => body.instructions ?? chat.instructionsOf?.({ messages: body.input }),
  plainPromptOf: ({ input }) => string(input),
  continuation,
};
