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

/**
 * Marks the cut thinking of a reply that a new turn rescued. A real signature holds only after the
 * messages that it was made for, so the API would refuse that turn's thinking too.
 */
export const VOID_SIGNATURE = "loopbrake";

/**
 * Takes out thinking that the API would refuse: all of a reply that is marked void, and any that a
 * stop cut before it was signed. Servers that sign nothing need theirs, so unsigned thinking goes
 * only from before a notice or signed thinking.
 */
function repair({ role, content }: Readonly<Json>): Edit[] {
  if (role !== "assistant") return [];
  const blocks = items(content).map(fields);
  const last = blocks.findLastIndex(({ signature, text }) => signature || isFeedback(text));
  const isVoid = blocks.some(({ signature }) => signature === VOID_SIGNATURE);
  return blocks.flatMap(({ type, signature }, at): Edit[] => {
    const isCut = type === "thinking" && !signature && at < last;
    if (!isCut && !(isVoid && string(type).endsWith("thinking"))) return [];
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
