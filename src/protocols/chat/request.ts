import { fields, items } from "../json.js";
import type { RequestFormat } from "../protocol.js";
import { STREAM_FIELD, STREAM_ON } from "../stream-field.js";

export const request: RequestFormat = {
  ...STREAM_FIELD,
  route: /\/chat\/completions\/?$/,
  asStream({ body }) {
    if (body.background || Number(body.best_of) > 1 || items(body.modalities).includes("audio")) {
      return undefined;
    }
    // A stream leaves the token counts out unless it is asked for them.
    return { edits: [STREAM_ON, { path: ["stream_options"], set: { include_usage: true } }] };
  },
  instructionsOf({ messages }) {
    const { role, content } = fields(items(messages)[0]);
    return role === "system" || role === "developer" ? content : undefined;
  },
};
