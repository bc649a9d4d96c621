/** What the hook has found, in all of a user's projects: one line of JSON a finding. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { selectorOf } from "../agent/read/selector.js";
import type { HookCall, HookEvent } from "../clients/client.js";
import type { Action, Finding } from "../core/verdict.js";
import { unless } from "../files/errors.js";
import { stateFolder } from "../files/folders.js";
import { fields, parseJson } from "../json/read.js";
import { changeFile } from "./locked-file.js";

const VERSION = 1;
/** Past this, the oldest entries go. */
const MAX_BYTES = 1024 * 1024;
const MAX_CALL_CHARS = 200;
const MAX_SELECTOR_CHARS = 4096;

export interface LogEntry {
  version: number;
  /** In ISO 8601. */
  time: string;
  client: string;
  project: string;
  action: Action;
  /** False for what `--observe` would have done. */
  enforced: boolean;
  rule: string;
  message: string;
  /** The start of the call that drew the finding, for a person to read. */
  call?: string;
  /** The key of the `tools` option that picks that call out. */
  selector?: string;
}

const logFile = (): string => join(stateFolder(), "log.jsonl");

function callIn(event?: HookEvent): HookCall | undefined {
  if (event?.kind === "round") return event.steps.at(-1)?.call;
  return event && "call" in event ? event.call : undefined;
}

function describe(call: HookCall): Pick<LogEntry, "call" | "selector"> {
  const { command } = fields(call.args);
  const text = `${call.name} ${typeof command === "string" ? command : JSON.stringify(call.args ?? {})}`;
  const selector = selectorOf(call);
  return {
    call: text.length > MAX_CALL_CHARS ? `${text.slice(0, MAX_CALL_CHARS)}…` : text,
    selector: selector.length > MAX_SELECTOR_CHARS ? undefined : selector,
  };
}

/** Without the `event`, the entry holds nothing of the call. */
export function entryOf(
  { action, enforced, rule, message }: Finding,
  place: Pick<LogEntry, "client" | "project">,
  event?: HookEvent,
): LogEntry {
  const call = callIn(event);
  const found = { action, enforced, rule, message, ...(call && describe(call)) };
  return { version: VERSION, time: new Date().toISOString(), ...place, ...found };
}

export const addToLog = (entries: LogEntry[]): Promise<void> =>
  changeFile(logFile(), async (text = "") => {
    const lines = [text.trimEnd(), ...entries.map((entry) => JSON.stringify(entry))];
    const bytes = Buffer.from(`${lines.join("\n").trimStart()}\n`);
    const excess = bytes.length - MAX_BYTES;
    return [bytes.toString("utf8", excess > 0 ? bytes.indexOf("\n", excess) + 1 : 0), undefined];
  });

const isEntry = (entry: unknown): entry is LogEntry =>
  fields(entry).version === VERSION &&
  ["time", "project", "action", "rule"].every((key) => typeof fields(entry)[key] === "string");

/** The oldest first. `unread` counts the lines that are damaged, or are a later release's. */
export function readLog(): { entries: LogEntry[]; unread: number; file: string } {
  const file = logFile();
  const lines = unless(["ENOENT"], () => readFileSync(file, "utf8").match(/[^\r\n]+/g)) ?? [];
  const entries = lines.map((line) => parseJson(line.trim())).filter(isEntry);
  return { entries, unread: lines.length - entries.length, file };
}
