import { anthropic } from "./anthropic.js";
import { chat, completions } from "./chat.js";
import { fields, items, string } from "./json.js";
import { ollama } from "./ollama.js";
import type { Protocol } from "./protocol.js";
import { responses } from "./responses.js";

/** The protocol that a streamed event belongs to, if the event is enough to tell. */
export function protocolOfEvent(value: unknown): Protocol | undefined {
  const event = fields(value);
  const choice = fields(items(event.choices)[0]);
  if (choice.delta) return chat;
  if (typeof choice.text === "string") return completions;
  if (string(event.type).startsWith("response.")) return responses;
  if (/^(message|content_block)_(start|delta|stop)$/.test(string(event.type))) return anthropic;
  if (typeof event.done === "boolean" && (event.message || "response" in event)) return ollama;
  return undefined;
}
