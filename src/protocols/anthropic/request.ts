import type { RequestFormat } from "../protocol.js";
import { STREAM_FIELD } from "../stream-field.js";

export const request: RequestFormat = {
  ...STREAM_FIELD,
  route: /\/v1\/messages\/?$/,
  instructionsOf: ({ system }) => system,
};
