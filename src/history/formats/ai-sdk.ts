/** The AI SDK's model messages, and the prompt that it hands a provider. */
import {
  type HistoryEntry,
  instructionEntry,
  type MessageFormat,
  outputOf,
  partsOf,
  textEntries,
  userEntries,
} from "../../conversation/history.js";
import { fields, idOf, type Json, string } from "../../json/read.js";

// Messages saved by version 4 have `args` for `input`, and a bare `result` for `output`.

function outcomeOf(part: Readonly<Json>): { output: unknown; isError?: true } {
  const { type, value = part.result, reason } = fields(part.output);
  const output = type === "content" ? outputOf(value) : (value ?? reason ?? null);
  const failed = part.isError === true || /^(error-|execution-denied)/.test(string(type));
  return failed ? { output, isError: true } : { output };
}

function partEntries(part: Readonly<Json>): HistoryEntry[] {
  const call = { id: idOf(part.toolCallId), name: string(part.toolName) };
  if (part.type === "tool-call") return [{ kind: "call", ...call, args: part.input ?? part.args }];
  if (part.type === "tool-result") return [{ kind: "result", ...call, ...outcomeOf(part) }];
  return textEntries(part.type === "reasoning" ? "reasoning" : "text", part.text);
}

export const aiSdk: MessageFormat = {
  entries(message) {
    const { role, content } = fields(message);
    if (role === "user") return userEntries(content);
    return role === "system"
      ? [instructionEntry()]
      : partsOf(content).map(fields).flatMap(partEntries);
  },
};
