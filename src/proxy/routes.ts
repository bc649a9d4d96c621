import { anthropic } from "../protocols/anthropic.js";
import { chat, completions } from "../protocols/chat.js";
import { ollama } from "../protocols/ollama.js";
import type { Protocol } from "../protocols/protocol.js";
import { responses } from "../protocols/responses.js";

/** By the end of the path, because hosted APIs put prefixes of their own before it. */
const ROUTES: [RegExp, Protocol][] = [
  [/\/chat\/completions\/?$/, chat],
  // llama.cpp's bare /completions speaks a protocol of its own.
  [/\/(v1|deployments\/[^/]+)\/completions\/?$/, completions],
  [/\/responses\/?$/, responses],
  [/\/v1\/messages\/?$/, anthropic],
  [/\/api\/(chat|generate)\/?$/, ollama],
];

export function protocolOfRoute(method: string | undefined, path: string): Protocol | undefined {
  return method === "POST" ? ROUTES.find(([pattern]) => pattern.test(path))?.[1] : undefined;
}
