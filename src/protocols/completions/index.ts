/** OpenAI's older completions: chat's chunks with `text` in place of `delta`, and no messages. */

import { NO_HISTORY } from "../../conversation/history.js";
import { ChoiceReply, firstChunk } from "../chat/reply.js";
import { request } from "../chat/request.js";
import type { Protocol } from "../protocol.js";
import { events } from "./events.js";

export const completions: Protocol = {
  name: "completions",
  ...request,
  ...events,
  ...NO_HISTORY,
  // llama.cpp's bare /completions speaks a protocol of its own.
  route: /\/(v1|deployments\/[^/]+)\/completions\/?$/,
  continuation: undefined,
  carryOn: undefined,
  plainPromptOf: ({ prompt }) => prompt,
  createReply: (options) => new ChoiceReply("text", options),
  opening: (id, model, text) => [firstChunk("text_completion", id, model, { text })],
};
