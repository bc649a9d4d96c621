import { addToContent, isFeedback } from "../../conversation/feedback.js";
import { type HistoryEntry, textEntries, userEntries } from "../../conversation/history.js";
import type { Edit } from "../../json/edit.js";
import { fields, idOf, items, type Json, string, without } from "../../json/read.js";
import type { HistoryFormat } from "../protocol.js";

export const partsIn = (content: unknown): Readonly<Json>[] =>
  items(fields(content).parts).map(fields);

/** The API takes a field's name in either case. */
const resultKey = (part: Readonly<Json>): string | undefined =>
  ["functionResponse", "function_response"].find((key) => part[key]);

function modelEntries(part: Readonly<Json>): HistoryEntry[] {
  const call = part.functionCall ?? part.function_call;
  if (!call) return textEntries(part.thought ? "reasoning" : "text", part.text);
  const { id, name, args = {} } = fields(call);
  return [{ kind: "call", id: idOf(id), name: string(name), args }];
}

/** Where feedback goes in a response that has no text to add it to. */
const FEEDBACK_FIELD = "loopbrake";

/** A response is any object, but by convention holds just an `output` or an `error`. */
function resultEntry(part: Readonly<Json>): HistoryEntry {
  const { id, name, response: given } = fields(part[resultKey(part) ?? ""]);
  const response = isFeedback(fields(given)[FEEDBACK_FIELD])
    ? without(given, FEEDBACK_FIELD)
    : given;
  const { output, error } = fields(response);
  const isAlone = Object.keys(fields(response)).length === 1;
  return {
    ...{ kind: "result", id: idOf(id), name: idOf(name) },
    output: (isAlone ? (output ?? error) : undefined) ?? response ?? "",
    ...(error ? { isError: true } : {}),
  };
}

/** What Gemini CLI sends, with no mark on it, when it judges that the model has not finished. */
const GO_ON = "Please continue.";

function entries(content: unknown): HistoryEntry[] {
  const parts = partsIn(content);
  if (fields(content).role === "model") return parts.flatMap(modelEntries);
  if (parts.length === 1 && parts[0]?.text === GO_ON) {
    return [{ kind: "note", text: GO_ON, doubtful: true }];
  }
  const results = parts.filter(resultKey).map(resultEntry);
  // Beside results, a file or a picture is something that a tool returned.
  const rest = parts.filter((part) => results.length === 0 || "text" in part);
  return [...results, ...userEntries(rest, results.length > 0)];
}

function addFeedback(content: Readonly<Json>, nth: number, feedback: string): Edit {
  const results = [...partsIn(content).entries()].filter(([, part]) => resultKey(part));
  const [index, part] = results[nth] ?? [];
  if (index === undefined || !part) {
    return { path: ["parts", partsIn(content).length - 1], follow: [{ text: feedback }] };
  }
  const key = resultKey(part) ?? "";
  const response = fields(fields(part[key]).response);
  const path = ["parts", index, key, "response"];
  if (Object.keys(response).length === 0) return { path, set: { output: feedback } };
  const field = ["output", "error"].find((name) => typeof response[name] === "string");
  return addToContent([...path, field ?? FEEDBACK_FIELD], field && response[field], feedback);
}

export const history: HistoryFormat = {
  messagesField: "contents",
  entries,
  addFeedback,
  messagesOfReply: ({ candidates }) =>
    items(candidates).map((candidate) => ({ role: "model", ...fields(fields(candidate).content) })),
};
