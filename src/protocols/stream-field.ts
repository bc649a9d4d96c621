import type { Edit } from "../json/edit.js";
import type { Json } from "../json/read.js";
import type { RequestFormat } from "./protocol.js";

export const STREAM_ON: Edit = { path: ["stream"], set: true };

/** These ask for something that no stream holds. All but the first are vLLM's, on any of its routes. */
const UNSTREAMED = [
  "background",
  "use_beam_search",
  "prompt_logprobs",
  "kv_transfer_params",
  "routed_experts_prompt_start",
];

export const isStreamable = (body: Readonly<Json>): boolean =>
  UNSTREAMED.every((name) => (body[name] ?? false) === false);

/** For the protocols in which the body's `stream` asks for one. */
export const STREAM_FIELD: Pick<RequestFormat, "streams" | "asStream"> = {
  streams: ({ body }) => Boolean(body.stream),
  asStream: ({ body }) => (isStreamable(body) ? { edits: [STREAM_ON] } : undefined),
};
