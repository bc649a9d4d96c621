import { fields } from "../json/read.js";
import { anthropic } from "./anthropic/index.js";
import { chat } from "./chat/index.js";
import { completions } from "./completions/index.js";
import { gemini } from "./gemini/index.js";
import { llama } from "./llama/index.js";
import { ollama } from "./ollama/index.js";
import type { Protocol } from "./protocol.js";
import { responses } from "./responses/index.js";

export const PROTOCOLS: readonly Protocol[] = [
  chat,
  completions,
  responses,
  anthropic,
  ollama,
  gemini,
  llama,
];

/** Gives its shape to an error on a route that has no protocol: most clients can read it. */
export const COMMONEST_PROTOCOL = chat;

/** The protocol of a POST to `path`, if that asks a model to generate. */
export const protocolOfPath = (path: string): Protocol | undefined =>
  PROTOCOLS.find(({ route }) => route.test(path));

/** The protocol that a streamed event belongs to, if the event is enough to tell. */
export const protocolOfEvent = (event: unknown): Protocol | undefined =>
  PROTOCOLS.find((protocol) => protocol.recognizes(fields(event)));
