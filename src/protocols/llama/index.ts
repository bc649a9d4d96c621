/** llama.cpp's own /completion and /infill: a prompt goes in, and pieces of plain text come out. */
import { NO_HISTORY } from "../../conversation/history.js";
import type { Protocol } from "../protocol.js";
import { events } from "./events.js";
import { reply } from "./reply.js";
import { request } from "./request.js";

export const llama: Protocol = {
  name: "llama.cpp",
  ...request,
  ...events,
  ...reply,
  ...NO_HISTORY,
};
