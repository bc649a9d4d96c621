/** OpenAI Responses: output items that hold parts. */
import type { Protocol } from "../protocol.js";
import { events } from "./events.js";
import { history } from "./history.js";
import { reply } from "./reply.js";
import { request } from "./request.js";

export const responses: Protocol = {
  name: "responses",
  ...request,
  ...events,
  ...reply,
  ...history,
};
