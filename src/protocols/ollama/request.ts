import { request as chat } from "../chat/request.js";
import type { RequestFormat } from "../protocol.js";
import { STREAM_FIELD } from "../stream-field.js";

export const request: RequestFormat = {
  ...STREAM_FIELD,
  route: /\/api\/(chat|generate)\/?$/,
  streams: ({ body }) => Boolean(body.stream ?? true),
  instructionsOf: (body) => body.system ?? chat.instructionsOf?.(body),
  plainPromptOf: ({ prompt }) => prompt,
};
