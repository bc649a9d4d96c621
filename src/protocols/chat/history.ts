/** The messages of OpenAI chat completions, which Ollama's chat also uses. */
import { addToContent } from "../../conversation/feedback.js";
import {
  type HistoryEntry,
  instructionEntry,
  outputOf,
  partsOf,
  textEntries,
  textOf,
  userEntries,
} from "../../conversation/history.js";
import { fields, idOf, items, type Json, string } from "../../json/read.js";
import type { HistoryFormat } from "../protocol.js";

/** OpenRouter's `reasoning_details` or LiteLLM's `thinking_blocks`. */
const reasoningIn = (parts: readonly unknown[]): string =>
  parts
    .map(fields)
    .map(({ text, summary, thinking }) => string(text || summary || thinking))
    .join("");

/** Providers name the field differently, and some send the same text under two names. */
export function reasoningOf(message: Readonly<Json>): unknown {
  const text = message.reasoning_content || message.reasoning || message.thinking;
  const parts = message.reasoning_details ?? message.thinking_blocks;
  return text || (parts && reasoningIn(items(parts)));
}

/** The calls in a message or a delta, with the older `function_call` in the newer shape. */
export const callsOf = (message: Readonly<Json>): readonly unknown[] =>
  message.function_call ? [{ function: message.function_call }] : items(message.tool_calls);

export function readCall(call: unknown): { name: string; args: unknown } {
  const tool = fields(fields(call).function ?? fields(call).custom);
  return { name: string(tool.name), args: tool.arguments ?? tool.input };
}

export function contentEntries(content: unknown): HistoryEntry[] {
  return partsOf(content)
    .map(fields)
    .flatMap((part) =>
      part.type === "thinking"
        ? textEntries("reasoning", textOf(part.thinking))
        : textEntries("text", part.text ?? part.refusal),
    );
}

export const isInstruction = ({ role }: Readonly<Json>): boolean =>
  role === "system" || role === "developer";

function entries(value: unknown): HistoryEntry[] {
  const message = fields(value);
  if (isInstruction(message)) return [instructionEntry()];
  switch (message.role) {
    case "user":
      return userEntries(message.content);
    case "assistant":
      return [
        ...textEntries("reasoning", reasoningOf(message)),
        ...contentEntries(message.content),
        ...callsOf(message).map(
          (call): HistoryEntry => ({ kind: "call", id: idOf(fields(call).id), ...readCall(call) }),
        ),
      ];
    case "tool":
    case "function":
      return [
        {
          kind: "result",
          id: idOf(message.tool_call_id),
          name: idOf(message.tool_name ?? message.name),
          output: outputOf(message.content),
        },
      ];
    default:
      return [];
  }
}

export const history: HistoryFormat = {
  messagesField: "messages",
  entries,
  addFeedback: ({ content }, _, feedback) => addToContent(["content"], content, feedback),
  messagesOfReply: ({ choices }) => items(choices).map((choice) => fields(choice).message),
};
