/** Ollama's /api/chat and /api/generate: a JSON object a line, with tool calls sent whole. */
import type { Protocol } from "../protocol.js";
import { events } from "./events.js";
import { history } from "./history.js";
import { reply } from "./reply.js";
import { request } from "./request.js";

export const ollama: Protocol = { name: "ollama", ...request, ...events, ...reply, ...history };
