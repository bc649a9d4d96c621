import type { Channel } from "../core/stream-presets.js";
import { fields, items, string } from "../json/read.js";
import { isFeedback } from "./feedback.js";
import { isNote } from "./notes.js";

export interface CallEntry {
  kind: "call";
  id?: string;
  name: string;
  /** An object, or JSON text as the model wrote it. */
  args: unknown;
  /** Shared by calls that were issued together. */
  round?: string | number;
}

export interface ResultEntry {
  kind: "result";
  /** The call's id. Without one, the result answers the oldest open call of that `name`, or any. */
  id?: string;
  name?: string;
  output: unknown;
  isError?: boolean;
  exitCode?: number;
}

/** One thing that happened in a conversation, whatever the protocol. */
export type HistoryEntry =
  /** A real person spoke. */
  | { kind: "user"; text: string }
  /** The guard spoke, in a user's place. */
  | { kind: "feedback"; text: string }
  /** The harness spoke, in a user's place. `doubtful` words are ones that a person might type too. */
  | { kind: "note"; text: string; doubtful?: boolean }
  /** The model wrote. Entries of this kind in a row are one pass. */
  | { kind: "text"; channel: Channel; text: string }
  | CallEntry
  | ResultEntry;

/** For a message in the system's role. */
export const instructionEntry = (): HistoryEntry => ({ kind: "note", text: "" });

/** Such a note matters only after a reply, where it tells the model to go on. */
const isBareNote = (entry: HistoryEntry): boolean => entry.kind === "note" && entry.text === "";

export interface MessageFormat {
  entries(message: unknown): HistoryEntry[];
}

/** For a protocol whose requests hold a prompt and no messages. */
export const NO_HISTORY = { entries: () => [], messagesOfReply: () => [] };

/** Doubtful words are the harness's only after the model's own reply, so a person can end a halt. */
function settled(entry: HistoryEntry, before: HistoryEntry | undefined): HistoryEntry {
  if (entry.kind !== "note" || !entry.doubtful) return entry;
  const followsReply = before?.kind === "text" && !isFeedback(before.text);
  return { kind: followsReply ? "note" : "user", text: entry.text };
}

/** Reads messages one at a time. Calls with only the model's text between them share a round. */
export function createHistoryReader(protocol: MessageFormat): (message: unknown) => HistoryEntry[] {
  let round = 0;
  let calling = false;
  let latest: HistoryEntry | undefined;
  return (message) => {
    const entries = protocol
      .entries(message)
      .filter((entry) => latest?.kind === "text" || !isBareNote(entry))
      .map((entry) => settled(entry, latest));
    latest = entries.at(-1) ?? latest;
    for (const entry of entries) {
      if (entry.kind === "call") entry.round = calling ? round : ++round;
      if (entry.kind !== "text") calling = entry.kind === "call";
    }
    return entries;
  };
}

export function readHistory(protocol: MessageFormat, messages: unknown): HistoryEntry[] {
  return items(messages).flatMap(createHistoryReader(protocol));
}

/** Content is a string or a list of parts in every protocol. */
export function partsOf(content: unknown): readonly unknown[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : items(content);
}

const partText = (part: unknown): string => string(fields(part).text ?? part);

export const textOf = (content: unknown): string =>
  partsOf(content).map(partText).filter(Boolean).join("\n");

/** A tool's output as text if that is all it holds. A part of feedback that follows it is left out. */
export function outputOf(content: unknown): unknown {
  if (!Array.isArray(content)) return content ?? "";
  const parts = content.filter((part, at) => at === 0 || !isFeedback(partText(part)));
  return parts.every((part) => partText(part) !== "") ? textOf(parts) : parts;
}

/**
 * Content in the user's role is a person's unless every part of it is the guard's or the harness's.
 * Notes beside a tool's result are about that result, and make no entry.
 */
export function userEntries(content: unknown, besideResult = false): HistoryEntry[] {
  const parts = partsOf(content);
  const unnoted = parts.filter((part) => !isNote(partText(part), besideResult));
  const spoken = unnoted.filter((part) => !isFeedback(partText(part)));
  if (spoken.length > 0) return [{ kind: "user", text: textOf(spoken) }];
  if (unnoted.length > 0) return [{ kind: "feedback", text: textOf(unnoted) }];
  return parts.length > 0 && !besideResult ? [{ kind: "note", text: textOf(parts) }] : [];
}

/** A call's `args` as the text that the model generated. */
export const inputText = (args: unknown): string | undefined =>
  typeof args === "string" ? args : JSON.stringify(args);

export function textEntries(channel: Channel, text: unknown): HistoryEntry[] {
  return typeof text === "string" && text !== "" ? [{ kind: "text", channel, text }] : [];
}
