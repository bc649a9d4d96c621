import { addToContent, isFeedback } from "../../conversation/feedback.js";
import {
  type HistoryEntry,
  outputOf,
  partsOf,
  textEntries,
  userEntries,
} from "../../conversation/history.js";
import type { Edit } from "../../json/edit.js";
import { fields, idOf, items, type Json, string } from "../../json/read.js";
import type { HistoryFormat } from "../protocol.js";

/** Also `server_tool_use` and `mcp_tool_use`. */
export const isCall = (block: unknown): boolean => string(fields(block).type).endsWith("tool_use");

const isResult = (block: unknown): boolean => string(fields(block).type).endsWith("tool_result");

/** The API takes no text beside other kinds of block, such as `search_result` or `tool_reference`. */
const MIXES_WITH_TEXT: unknown[] = ["text", "image", "document"];

const refusesText = (result: unknown): boolean =>
  items(fields(result).content).some((block) => !MIXES_WITH_TEXT.includes(fields(block).type));

function blockEntries(value: unknown): HistoryEntry[] {
  const block = fields(value);
  if (isCall(block)) {
    return [{ kind: "call", id: idOf(block.id), name: string(block.name), args: block.input }];
  }
  if (isResult(block)) {
    const isError = typeof block.is_error === "boolean" ? { isError: block.is_error } : {};
    const output = outputOf(block.content);
    return [{ kind: "result", id: idOf(block.tool_use_id), output, ...isError }];
  }
  return [...textEntries("reasoning", block.thinking), ...textEntries("text", block.text)];
}

function entries(message: unknown): HistoryEntry[] {
  const { role, content } = fields(message);
  const blocks = partsOf(content);
  if (role === "assistant") return blocks.flatMap(blockEntries);
  if (role !== "user") return [];
  const results = blocks.filter(isResult);
  const rest = blocks.filter((block) => !isResult(block));
  return [...results.flatMap(blockEntries), ...userEntries(rest, results.length > 0)];
}

/** Signs thinking that the API would refuse, so that it is known when a client sends it back. */
export const VOID_SIGNATURE = "loopbrake";

/**
 * Takes out thinking that is void, or that a stop cut before it got its signature. Servers that sign
 * nothing need theirs, so unsigned thinking goes only from before a notice or signed thinking.
 */
function repair({ role, content }: Readonly<Json>): Edit[] {
  if (role !== "assistant") return [];
  const blocks = items(content).map(fields);
  const last = blocks.findLastIndex(({ signature, text }) => signature || isFeedback(text));
  return blocks.flatMap(({ type, signature }, at): Edit[] => {
    const isRefused = signature ? signature === VOID_SIGNATURE : at < last;
    if (type !== "thinking" || !isRefused) return [];
    const path = ["content", at];
    // A message may be neither empty nor end in thinking.
    const isLast = at === blocks.length - 1;
    return [isLast ? { path, set: { type: "text", text: "(stopped)" } } : { path, remove: true }];
  });
}

export const history: HistoryFormat = {
  messagesField: "messages",
  entries,
  addFeedback({ role, content }, nth, feedback) {
    const blocks = partsOf(content);
    const result = blocks.filter(isResult)[nth];
    // The result of a tool that the server ran is in the model's own message, and sealed.
    if (role !== "user") return undefined;
    if (!result || refusesText(result)) return addToContent(["content"], content, feedback);
    const path = ["content", blocks.indexOf(result), "content"];
    return addToContent(path, fields(result).content, feedback);
  },
  repair,
  messagesOfReply: (body) => [body],
};
