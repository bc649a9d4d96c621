// Leaves out of a call's arguments those that do not bear on what it does. Models word them afresh
// each time, which would make every repeat look like a new call.

import { isRecord } from "../../core/checks.js";
import { isProse } from "../util.js";
import type { CallKind } from "./call.js";

const RETRY_KEY = /^(?:x-)?(?:idempoten\w*|dedup\w*|nonce$|client_?token$)/i;
const COMMENTARY =
  /^(?:reason(?:ing)?|rationale|explanation|justification|why|purpose|thoughts?)$/i;
const REQUEST_KEY = /^(?:client|request|trace|correlation)\w{0,9}id$/i;
const RANDOM_ID_CHARS = 20;
const COMMENT_LINES = /^(?:[ \t]*#(?!!).*\n)+(?=\s*\S)/;

function isIncidental(key: string, value: unknown, alone: boolean, kind: CallKind): boolean {
  if (typeof value !== "string") return false;
  if (RETRY_KEY.test(key)) return true;
  if (kind.manner === "handover") return COMMENTARY.test(key) || isProse(value);
  if (alone) return false;
  // To a tool that makes a thing, the reason may be the thing.
  if (kind.manner === "create") return REQUEST_KEY.test(key) && value.length >= RANDOM_ID_CHARS;
  if (key === "description") return kind.command !== undefined || kind.category === "exploration";
  return COMMENTARY.test(key);
}

export function essenceOf(args: unknown, kind: CallKind): unknown {
  if (kind.category === "plan" || !isRecord(args)) return args;
  const given = Object.entries(args);
  let essence = args;
  for (const [key, value] of given) {
    let kept = isIncidental(key, value, given.length === 1, kind) ? undefined : value;
    if (key === "headers") kept = essenceOf(value, kind);
    if (kind.command && typeof kept === "string") kept = kept.replace(COMMENT_LINES, "");
    if (kept !== value) essence = { ...essence, [key]: kept };
  }
  return essence;
}
