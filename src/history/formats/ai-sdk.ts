/** The AI SDK's model messages, and the prompt that it hands a provider. */
import {
  type HistoryEntry,
  type MessageFormat,
  outputOf,
  partsOf,
  textEntries,
  userEntries,
} from "../../protocols/history.js";
import { fields, idOf, type Json, string } from "../../protocols/json.js";

function partEntries(part: Readonly<Json>): HistoryEntry[] {
  const call = { id: idOf(part.toolCallId), name: string(part.toolName) };
  if (part.type === "tool-call") return [{ kind: "call", ...call, args: part.input }];
  if (part.type !== "tool-result") {
    return textEntries(part.type === "reasoning" ? "reasoning" : "text", part.text);
  }
  const { type, value, reason } = fields(part.output);
  const output = type === "content" ? outputOf(value) : (value ?? reason ?? null);
  const failed = /^(error-|execution-denied)/.test(string(type));
  return [{ kind: "result", ...call, output, ...(failed ? { isError: true } : {}) }];
}

export const aiSdk: MessageFormat = {
  entries(message) {
    const { role, content } = fields(message);
    if (role === "user") return userEntries(content);
    return role === "system" ? [] : partsOf(content).map(fields).flatMap(partEntries);
  },
};
