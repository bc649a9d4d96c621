/** OpenAI chat completions, which most other servers speak too. */
import type { Protocol } from "../protocol.js";
import { events } from "./events.js";
import { history } from "./history.js";
import { reply } from "./reply.js";
import { request } from "./request.js";

export const chat: Protocol = { name: "chat", ...request, ...events, ...reply, ...history };
