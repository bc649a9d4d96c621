/** The items of an OpenAI Responses request's `input`, or of a response's `output`. */

import { addToContent } from "../../conversation/feedback.js";
import {
  type HistoryEntry,
  instructionEntry,
  outputOf,
  textEntries,
  textOf,
  userEntries,
} from "../../conversation/history.js";
import type { Edit } from "../../json/edit.js";
import { fields, idOf, items, type Json, string } from "../../json/read.js";
import { contentEntries, isInstruction } from "../chat/history.js";
import type { HistoryFormat } from "../protocol.js";

function entries(value: unknown): HistoryEntry[] {
  const item = fields(value);
  const type = string(item.type);
  const id = idOf(item.call_id ?? item.id);
  if (item.role === "user") return userEntries(item.content);
  if (isInstruction(item)) return [instructionEntry()];
  if (item.role === "assistant") return contentEntries(item.content);
  if (type === "reasoning")
    return textEntries("reasoning", textOf(item.content) || textOf(item.summary));
  if (type.endsWith("_call_output")) return [{ kind: "result", id, output: outputOf(item.output) }];
  if (!type.endsWith("_call")) return [];
  // A built-in tool has no name but its type, such as `local_shell_call`.
  const name = string(item.name) || type.slice(0, -"_call".length);
  const args =
    item.arguments ?? item.input ?? item.action ?? item.operation ?? item.code ?? item.queries;
  const call: HistoryEntry = { kind: "call", id, name, args };
  // A tool that the server ran has its result in the same item.
  const output = item.error ?? item.output ?? item.outputs ?? item.results;
  if (output === undefined || output === null) return [call];
  return [call, { kind: "result", id, output, ...(item.error ? { isError: true } : {}) }];
}

function addFeedback(item: Readonly<Json>, _nth: number, feedback: string): Edit {
  const { type, role, content, output } = item;
  if (role) return addToContent(["content"], content, feedback, "input_text");
  if (type === "function_call_output" || type === "custom_tool_call_output") {
    return addToContent(["output"], output, feedback, "input_text");
  }
  // The output of a built-in tool has a fixed shape, with no room for words.
  return { path: [], follow: [{ role: "user", content: feedback }] };
}

export const history: HistoryFormat = {
  messagesField: "input",
  entries,
  addFeedback,
  messagesOfReply: ({ output }) => items(output),
};
