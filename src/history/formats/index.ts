/** Tells a message's format from its shape, for a list that came with no route to name it. */

import type { MessageFormat } from "../../conversation/history.js";
import { promptOfConversation } from "../../conversation/prompt.js";
import { isRecord } from "../../core/checks.js";
import { fields, items, type Json, string } from "../../json/read.js";
import { anthropic } from "../../protocols/anthropic/index.js";
import { chat } from "../../protocols/chat/index.js";
import { gemini } from "../../protocols/gemini/index.js";
import { responses } from "../../protocols/responses/index.js";
import { aiSdk } from "./ai-sdk.js";
import { langchain } from "./langchain.js";
import { openaiAgents } from "./openai-agents.js";

const ROLES = /^(system|developer|user|assistant|tool|function)$/;
const BODY_FIELDS = ["content", "tool_calls", "function_call", "refusal", "audio"];
const LANGCHAIN_TYPES = /^(human|ai|tool|system)$/;
const RESPONSES_ITEM = /^(reasoning|item_reference|compaction|mcp_\w+)$|_call$|_output$/;

/** Other SDKs have messages with `parts` too, but theirs name each part's type. */
const isGeminiContent = ({ role = "user", parts }: Json): boolean =>
  /^(user|model|function|tool)$/.test(string(role)) &&
  (items(parts).length > 0 || (role === "model" && Array.isArray(parts ?? []))) &&
  items(parts).every((part) => isRecord(part) && !(part.type ?? part.kind ?? part.part_kind));

function formatWithoutRole(item: Readonly<Json>): MessageFormat | undefined {
  if ("callId" in item || "rawContent" in item) return openaiAgents;
  if (LANGCHAIN_TYPES.test(string(item.type)) && "content" in item) return langchain;
  return RESPONSES_ITEM.test(string(item.type)) ? responses : undefined;
}

/** `undefined` for what is no message in any of them. Plain text reads the same in all, as chat. */
export function formatOf(value: unknown): MessageFormat | undefined {
  const message = fields(value);
  if (!("content" in message) && isGeminiContent(message)) return gemini;
  if (!("role" in message)) return formatWithoutRole(message);
  const parts = items(message.content).map(fields);
  const hasPart = (type: RegExp) => parts.some((part) => type.test(string(part.type)));
  const hasBody = BODY_FIELDS.some((field) => field in message);
  // Calls in yet another dialect would go unseen, and the run would pass for a clean one.
  const foreign =
    "toolCalls" in message || parts.some((part) => "toolUse" in part || "functionCall" in part);
  if (!ROLES.test(string(message.role)) || !hasBody || foreign) return undefined;
  if (message.tool_calls) return chat;
  if (hasPart(/^tool-|^reasoning$/)) return aiSdk;
  if (hasPart(/tool_use$|tool_result$|thinking$/) || "stop_reason" in message) return anthropic;
  return hasPart(/^(input|output)_text$/) ? responses : chat;
}

export const ANY_FORMAT: MessageFormat = {
  entries: (message) => formatOf(message)?.entries(message) ?? [],
};

/** A request's text, for the stream guard. A system prompt is the first message, as in chat. */
export const promptIn = (messages: readonly unknown[]): string =>
  promptOfConversation(ANY_FORMAT, messages);
