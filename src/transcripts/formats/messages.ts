/** Saved requests, replies and lists of messages: OpenAI's two kinds, Anthropic's and Gemini's. */
import { isRecord } from "../../core/checks.js";
import { anthropic } from "../../protocols/anthropic/index.js";
import { chat } from "../../protocols/chat/index.js";
import { gemini } from "../../protocols/gemini/index.js";
import { createHistoryReader, type MessageFormat } from "../../protocols/history.js";
import { fields, items, type Json, string } from "../../protocols/json.js";
import { promptOfMessages } from "../../protocols/prompt.js";
import type { Protocol } from "../../protocols/protocol.js";
import { responses } from "../../protocols/responses/index.js";
import {
  addRun,
  type Entry,
  type Format,
  identity,
  type Recorder,
  type RunInfo,
} from "../format.js";

const ROLES = /^(system|developer|user|assistant|tool|function)$/;
const RESPONSES_ITEM = /^(reasoning|item_reference|compaction|mcp_\w+)$|_call(_output)?$/;
const LIST_FIELDS = [
  "messages",
  "input",
  "contents",
  "traj",
  "history",
  "conversation",
  "trajectory",
];

/** Calls in another SDK's dialect would go unseen, and the run would pass for a clean one. */
const isForeignPart = (part: Json): boolean =>
  string(part.type).startsWith("tool-") || "toolUse" in part || "functionCall" in part;

/** Other SDKs have messages with `parts` too, but theirs name each part's type. */
const isGeminiContent = ({ role = "user", parts }: Json): boolean =>
  /^(user|model|function|tool)$/.test(string(role)) &&
  items(parts).length > 0 &&
  items(parts).every((part) => isRecord(part) && !(part.type ?? part.kind ?? part.part_kind));

/** `undefined` for what is no message in any of them. Plain text reads the same in all, as chat. */
function protocolOf(value: unknown): Protocol | undefined {
  const message = fields(value);
  if (!("content" in message) && isGeminiContent(message)) return gemini;
  if (!("role" in message))
    return RESPONSES_ITEM.test(string(message.type)) ? responses : undefined;
  const parts = items(message.content).map(fields);
  const hasPart = (type: RegExp) => parts.some((part) => type.test(string(part.type)));
  const hasBody = ["content", "tool_calls", "function_call"].some((field) => field in message);
  const foreign = "toolCalls" in message || parts.some(isForeignPart);
  if (!ROLES.test(string(message.role)) || !hasBody || foreign) return undefined;
  if (message.tool_calls) return chat;
  if (hasPart(/tool_use$|tool_result$|thinking$/) || "stop_reason" in message) return anthropic;
  return hasPart(/^(input|output)_text$/) ? responses : chat;
}

const ANY_PROTOCOL: MessageFormat = {
  entries: (message) => protocolOf(message)?.entries(message) ?? [],
};

/** Reads messages of any protocol, in order. */
export const createMessageReader = (): ((message: unknown) => Entry[]) =>
  createHistoryReader(ANY_PROTOCOL);

/** A generation's prompt, from a request that is plain text or a list of messages. */
export function promptEntries(request: unknown): Entry[] {
  const text = string(request) || promptOfMessages(ANY_PROTOCOL, items(request));
  return text === "" ? [] : [{ kind: "prompt", text }];
}

function formatOf(messages: readonly unknown[]): string {
  const protocols = messages.map(protocolOf);
  if (protocols.includes(gemini)) return "gemini";
  if (protocols.includes(anthropic)) return "anthropic-messages";
  return protocols.includes(responses) ? "openai-responses" : "openai-chat";
}

const isMessageList = (list: readonly unknown[]): boolean => list.some(protocolOf);

/** A record's bodies: itself, or what a log or a batch file keeps under `request` or `response`. */
const bodiesOf = (record: Json, side: "request" | "response"): Json[] =>
  [record, record[side], fields(record[side]).body, fields(record.result).message].map(fields);

function historyOf(record: Json): readonly unknown[] | undefined {
  return bodiesOf(record, "request")
    .flatMap((body) => LIST_FIELDS.map((field) => items(body[field])))
    .find(isMessageList);
}

/** Of a request that has no messages. */
const plainPromptOf = (record: Json): unknown =>
  bodiesOf(record, "request")
    .flatMap(({ input, prompt }) => [input, prompt])
    .find(string);

/** The messages of each choice in a reply. */
function repliesOf(record: Json): (readonly unknown[])[] {
  return bodiesOf(record, "response")
    .flatMap((body) => [
      ...items(body.choices).map((choice) => [fields(choice).message]),
      ...gemini.messagesOfReply(body).map((message) => [message]),
      items(body.output),
      body.type === "message" && "stop_reason" in body ? [body] : [],
    ])
    .filter(isMessageList);
}

export const messages: Format = {
  matches: (record) => Boolean(protocolOf(record) ?? historyOf(record) ?? repliesOf(record)[0]),
  createReader(output) {
    /** The conversation of a file whose records are single messages. */
    let loose: { info: RunInfo; run: Recorder; read: (message: unknown) => Entry[] } | undefined;

    function addLoose(message: Json): void {
      if (!loose) {
        const info: RunInfo = { kind: "agent", format: formatOf([]) };
        loose = { info, run: output.open(info), read: createMessageReader() };
      }
      if (protocolOf(message) !== chat) loose.info.format = formatOf([message]);
      loose.run.add(loose.read(message));
    }

    function addWhole(record: Json, kind: RunInfo["kind"], list: readonly unknown[]): void {
      const unknown = list.findIndex((message) => !protocolOf(message));
      if (unknown >= 0) output.problem(`message ${unknown + 1} is in an unknown layout`);
      const info = { kind, format: formatOf(list), ...identity(record) };
      const prompt =
        kind === "agent" ? [] : promptEntries(historyOf(record) ?? plainPromptOf(record));
      addRun(output, info, [...prompt, ...list.flatMap(createMessageReader())]);
    }

    return {
      add(record) {
        const history = historyOf(record);
        const replies = repliesOf(record);
        if (protocolOf(record) && (loose || replies.length === 0)) return addLoose(record);
        if (history) addWhole(record, "agent", [...history, ...(replies.shift() ?? [])]);
        for (const reply of replies) addWhole(record, "generation", reply);
      },
    };
  },
};
