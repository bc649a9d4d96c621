import type { Edit } from "../json/edit.js";
import type { RequestFormat } from "./protocol.js";

export const STREAM_ON: Edit = { path: ["stream"], set: true };

/** For the protocols in which the body's `stream` asks for one. */
export const STREAM_FIELD: Pick<RequestFormat, "streams" | "asStream"> = {
  streams: ({ body }) => Boolean(body.stream),
  asStream: () => ({ edits: [STREAM_ON] }),
};
