/** LangChain's message objects. */
import {
  type HistoryEntry,
  type MessageFormat,
  outputOf,
  partsOf,
  type ResultEntry,
  textEntries,
  userEntries,
} from "../../conversation/history.js";
import { fields, idOf, items, type Json, string } from "../../json/read.js";

const blockEntries = ({ type, text, reasoning, thinking }: Readonly<Json>): HistoryEntry[] =>
  type === "reasoning" || type === "thinking"
    ? textEntries("reasoning", reasoning ?? thinking ?? text)
    : textEntries("text", text);

/** What a model's message, or a chunk of one, holds beside its calls. */
export function writtenIn(message: unknown): HistoryEntry[] {
  const { content, additional_kwargs } = fields(message);
  const blocks = partsOf(content).map(fields).flatMap(blockEntries);
  return [...textEntries("reasoning", fields(additional_kwargs).reasoning_content), ...blocks];
}

export function resultIn(message: unknown): ResultEntry {
  const { tool_call_id, name, content, status } = fields(message);
  const failed = status === "error" ? { isError: true } : {};
  const call = { id: idOf(tool_call_id), name: idOf(name) };
  return { kind: "result", ...call, output: outputOf(content), ...failed };
}

export const langchain: MessageFormat = {
  entries(message) {
    const { type, content, tool_calls } = fields(message);
    if (type === "human") return userEntries(content);
    if (type === "tool") return [resultIn(message)];
    if (type !== "ai") return [];
    const calls = items(tool_calls)
      .map(fields)
      .map(
        ({ id, name, args }) => ({ kind: "call", id: idOf(id), name: string(name), args }) as const,
      );
    return [...writtenIn(message), ...calls];
  },
};
