import { claude } from "./claude.js";
import type { Client } from "./client.js";
import { codex } from "./codex.js";
import { gemini } from "./gemini.js";
import { opencode } from "./opencode.js";

export type { Client };

export const CLIENTS: readonly Client[] = [claude, codex, gemini, opencode];

/** The coding agent that sent a request, if it is one that is known. */
export const clientOf = (userAgent = ""): Client | undefined =>
  CLIENTS.find((client) => client.userAgent.test(userAgent));

export const clientNamed = (name: string): Client | undefined =>
  CLIENTS.find((client) => client.name === name);
