import { claude } from "./claude.js";
import type { Client } from "./client.js";
import { codex } from "./codex.js";
import { copilot } from "./copilot.js";
import { gemini } from "./gemini.js";
import { opencode } from "./opencode.js";
import { qwen } from "./qwen.js";

export type { Client };

export const CLIENTS: readonly Client[] = [claude, codex, copilot, gemini, opencode, qwen];

/** The coding agent that sent a request, if it is one that is known. */
export const clientOf = (headers: Record<string, unknown>): Client | undefined =>
  CLIENTS.find(({ signature: [header, value] }) => value.test(String(headers[header] ?? "")));

export const clientNamed = (name: string): Client | undefined =>
  CLIENTS.find((client) => client.name === name);
