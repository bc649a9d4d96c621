import { request as chat } from "../chat/request.js";
import { string } from "../json.js";
import type { RequestFormat } from "../protocol.js";
import { STREAM_FIELD, STREAM_ON } from "../stream-field.js";

export const request: RequestFormat = {
  ...STREAM_FIELD,
  route: /\/responses\/?$/,
  asStream: ({ body }) => (body.background ? undefined : { edits: [STREAM_ON] }),
  instructionsOf: (body) => body.instructions ?? chat.instructionsOf?.({ messages: body.input }),
  plainPromptOf: ({ input }) => string(input),
};
