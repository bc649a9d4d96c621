import type { RequestFormat } from "../protocol.js";
import { STREAM_FIELD, STREAM_ON } from "../stream-field.js";

export const request: RequestFormat = {
  ...STREAM_FIELD,
  route: /\/responses\/?$/,
  asStream: ({ body }) => (body.background ? undefined : { edits: [STREAM_ON] }),
};
