import type { Format } from "../format.js";
import { atif } from "./atif.js";
import { browserUse } from "./browser-use.js";
import { capture } from "./capture.js";
import { claudeCode } from "./claude-code.js";
import { codex } from "./codex.js";
import { dump } from "./dump.js";
import { geminiCli } from "./gemini-cli.js";
import { generations } from "./generations.js";
import { messages } from "./messages.js";
import { miniSweAgent } from "./mini-swe-agent.js";
import { openHands } from "./openhands.js";
import { otel } from "./otel/index.js";
import { steps } from "./steps.js";
import { sweAgent } from "./swe-agent.js";
import { tau2 } from "./tau2.js";

/** The first that matches a record reads it, so the most particular come first. */
export const FORMATS: readonly Format[] = [
  dump,
  otel,
  atif,
  tau2,
  browserUse,
  sweAgent,
  miniSweAgent,
  openHands,
  claudeCode,
  codex,
  geminiCli,
  steps,
  capture,
  messages,
  generations(),
];
