/** A request's text, for the stream guard's `prompt` option. */

import { fields, items, type Json, string } from "../json/read.js";
import { type MessageFormat, textOf } from "./history.js";
import { closesUnopened, endsInReasoning, withoutThinkTags } from "./think.js";

/** Where a request keeps its text. */
export interface PromptFormat extends MessageFormat {
  /** The request's field that lists its messages, if it has one. */
  messagesField?: string;
  /** The system prompt, as a string or a list of parts. */
  instructionsOf?(body: Readonly<Json>): unknown;
  /** The text of a request that has no messages. */
  plainPromptOf?(body: Readonly<Json>): unknown;
  /** Whether the request tells the chat template to have the model reason. */
  switchesOnReasoning?(body: Readonly<Json>): boolean;
}

/** Every request pays for this, and keeps it while its reply lasts, so both are bounded. */
const MAX_MESSAGES = 256;
const MAX_CHARS = 256 * 1024;

/** Longer instructions are a harness's manual, whose numbers ask for nothing. */
const MAX_INSTRUCTION_CHARS = 4096;

function clip(text: string, room: number): string {
  const half = room >> 1;
  return text.length <= room ? text : `${text.slice(0, half)}\n${text.slice(text.length - half)}`;
}

/** The texts of the latest messages, in the order in which they have a claim on the room. */
function* sources(format: MessageFormat, messages: readonly unknown[]): Iterable<string> {
  const results: string[] = [];
  let inTurn = true;
  for (const message of messages.slice(-MAX_MESSAGES).reverse()) {
    for (const entry of format.entries(message).reverse()) {
      if (entry.kind === "result" && inTurn) results.push(string(entry.output));
      if (entry.kind !== "user") continue;
      inTurn = false;
      yield entry.text;
      yield* results.splice(0);
    }
  }
  yield* results;
}

/**
 * What people wrote, and what tools have returned in this turn, which the model may be copying.
 * The person's latest words come last, where the guard looks for a count. The model's own text is
 * left out: a loop in the history must not excuse the next one.
 */
export function promptOfMessages(format: MessageFormat, messages: readonly unknown[]): string {
  let prompt = "";
  for (const text of sources(format, messages)) {
    // Adding strings copies none of them until a guard comes to read the whole.
    if (text !== "") prompt = clip(text, MAX_CHARS - prompt.length) + (prompt && `\n\n${prompt}`);
    if (prompt.length >= MAX_CHARS) break;
  }
  return prompt;
}

export const messagesOf = (
  { messagesField }: PromptFormat,
  body: Readonly<Json>,
): readonly unknown[] => (messagesField === undefined ? [] : items(body[messagesField]));

export function promptOf(format: PromptFormat, body: Readonly<Json>): string {
  const instructions = textOf(format.instructionsOf?.(body));
  const asked =
    clip(textOf(format.plainPromptOf?.(body)), MAX_CHARS) ||
    promptOfMessages(format, messagesOf(format, body));
  const isBrief = instructions !== "" && instructions.length <= MAX_INSTRUCTION_CHARS;
  return isBrief ? `${instructions}\n\n${asked}` : asked;
}

/** For an SDK's list of messages, in which a system prompt is the first. */
export function promptOfConversation(format: MessageFormat, messages: readonly unknown[]): string {
  const { role, content } = fields(messages[0]);
  const instructionsOf = () => (role === "system" || role === "developer" ? content : undefined);
  return promptOf({ ...format, messagesField: "messages", instructionsOf }, { messages });
}

/** How many messages back to look for the model's last text. */
const RECENT_MESSAGES = 8;

/**
 * Whether the request shows that its reply will begin inside reasoning: its prompt or its partial
 * message leaves `<think>` open, it switches reasoning on, or the model's last reply closed a tag
 * that its template had opened.
 */
export function startsInReasoning(format: PromptFormat, body: Readonly<Json>): boolean {
  const recent = messagesOf(format, body).slice(-RECENT_MESSAGES).flatMap(format.entries);
  if (recent.length === 0) return endsInReasoning(textOf(format.plainPromptOf?.(body)));
  const said = recent.findLast((entry) => entry.kind === "text");
  if (said && said === recent.at(-1)) return endsInReasoning(said.text);
  // A server that has sent reasoning apart leaves none in the text.
  if (recent.some((entry) => entry.kind === "text" && entry.channel === "reasoning")) return false;
  return format.switchesOnReasoning?.(body) || closesUnopened(said?.text ?? "");
}

/** The reasoning that a request's last message leaves open for the model to go on with, if any. */
export function openReasoningIn(format: MessageFormat, message: unknown): string | undefined {
  const [only, other] = format.entries(message);
  const isOpen = only?.kind === "text" && !other && endsInReasoning(only.text);
  return isOpen ? withoutThinkTags(only.text) : undefined;
}
