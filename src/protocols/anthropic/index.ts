/** Anthropic messages: numbered content blocks, each opened, filled by deltas and closed. */
import type { Protocol } from "../protocol.js";
import { events } from "./events.js";
import { history } from "./history.js";
import { reply } from "./reply.js";
import { request } from "./request.js";

export const anthropic: Protocol = {
  name: "anthropic",
  ...request,
  ...events,
  ...reply,
  ...history,
};
