/** Gemini's own API, and Vertex's: candidates made of parts, with the method in the path. */
import type { Protocol } from "../protocol.js";
import { events } from "./events.js";
import { history } from "./history.js";
import { reply } from "./reply.js";
import { request } from "./request.js";

export const gemini: Protocol = { name: "gemini", ...request, ...events, ...reply, ...history };
