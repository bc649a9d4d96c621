/** What a span says that a model, a tool or an agent did, by the GenAI conventions or the AI SDK's. */
import { type HistoryEntry, textEntries, userEntries } from "../../../conversation/history.js";
import { fields, idOf, items, type Json, parseJson, string } from "../../../json/read.js";
import type { Span } from "./otlp.js";

type Timed = Pick<Span, "start" | "end">;

/** A request to a model, or to an agent, which may make many of its own. */
export interface SpanMessages extends Timed {
  role: "model" | "agent";
  input: HistoryEntry[];
  /** Absent if it was not recorded. */
  output?: HistoryEntry[];
  /** Whether the output was recorded, but is not whole. */
  cutOff: boolean;
}

export interface Execution extends Timed {
  role: "tool";
  id?: string;
  name: string;
  /** Each is absent if it was not recorded. */
  args?: unknown;
  result?: unknown;
  error?: string;
}

export type Operation = SpanMessages | Execution;

const ROLES: [Operation["role"], RegExp][] = [
  ["tool", /^(execute_tool|ai\.toolCall)$/],
  ["model", /^(chat|text_completion|generate_content|ai\.\w+\.do(Generate|Stream))$/],
  ["agent", /^(invoke_agent|ai\.(generate|stream)(Text|Object))$/],
];

/** Where an SDK has no structured attributes, a value is recorded as JSON text. */
const structured = (value: unknown): unknown =>
  typeof value === "string" ? (parseJson(value) ?? value) : value;

function partEntries(part: Json): HistoryEntry[] {
  const id = idOf(part.id ?? part.toolCallId);
  switch (part.type) {
    case "text":
    case "reasoning":
      return textEntries(part.type, part.content ?? part.text);
    case "tool_call":
    case "tool-call": {
      const args = structured(part.arguments ?? part.input ?? part.args);
      return [{ kind: "call", id, name: string(part.name ?? part.toolName), args }];
    }
    case "tool_call_response":
      return [{ kind: "result", id, output: part.response ?? part.result }];
    case "tool-result": {
      const { type, value = part.result } = fields(part.output);
      return [
        { kind: "result", id, output: value, isError: /^error/.test(string(type)) || undefined },
      ];
    }
    default:
      return [];
  }
}

function messageEntries({ role, parts, content }: Json): HistoryEntry[] {
  if (role === "system" || role === "developer") return [];
  const entries =
    typeof content === "string"
      ? textEntries("text", content)
      : items(parts ?? content)
          .map(fields)
          .flatMap(partEntries);
  if (role !== "user") return entries;
  // Some providers carry results in the user's role.
  return [
    ...entries.filter(({ kind }) => kind === "result"),
    ...userEntries(entries.filter(({ kind }) => kind === "text")),
  ];
}

const entriesOf = (messages: unknown): HistoryEntry[] =>
  items(structured(messages)).map(fields).flatMap(messageEntries);

/** The AI SDK's attributes for a response, as the conventions' list of messages. */
function aiSdkMessages(attributes: Json): Json[] | undefined {
  const [reasoning, text, object, toolCalls] = ["reasoning", "text", "object", "toolCalls"].map(
    (name) => attributes[`ai.response.${name}`],
  );
  if ((reasoning ?? text ?? object ?? toolCalls) === undefined) return undefined;
  const parts = [
    { type: "reasoning", text: reasoning },
    { type: "text", text: text ?? object },
    ...items(structured(toolCalls)).map((call) => ({ ...fields(call), type: "tool-call" })),
  ];
  return [{ role: "assistant", parts }];
}

function readExchange(role: SpanMessages["role"], { start, end, attributes }: Span): SpanMessages {
  const messages = structured(attributes["gen_ai.output.messages"]) ?? aiSdkMessages(attributes);
  return {
    role,
    start,
    end,
    input: entriesOf(attributes["gen_ai.input.messages"] ?? attributes["ai.prompt.messages"]),
    output: Array.isArray(messages) ? entriesOf(messages) : undefined,
    cutOff: typeof messages === "string",
  };
}

function readExecution({ start, end, name, attributes, error }: Span): Execution {
  const first = (...keys: string[]) =>
    keys.map((key) => attributes[key]).find((value) => value !== undefined);
  return {
    role: "tool",
    start,
    end,
    id: idOf(first("gen_ai.tool.call.id", "ai.toolCall.id")),
    name:
      string(first("gen_ai.tool.name", "ai.toolCall.name")) || name.replace(/^execute_tool /, ""),
    args: structured(first("gen_ai.tool.call.arguments", "ai.toolCall.args")),
    result: structured(first("gen_ai.tool.call.result", "ai.toolCall.result")),
    error,
  };
}

/** `undefined` for a span of any other kind. */
export function operationOf(span: Span): Operation | undefined {
  const { "ai.operationId": aiSdkName, "gen_ai.operation.name": genAiName } = span.attributes;
  const names = [aiSdkName, genAiName ?? span.name.split(" ", 1)[0]].map(string);
  const [role] = ROLES.find(([, pattern]) => names.some((name) => pattern.test(name))) ?? [];
  if (role === "tool") return readExecution(span);
  const exchange = role && readExchange(role, span);
  // A request that failed before it wrote anything is no pass.
  return role === "model" && span.error !== undefined && !exchange?.output ? undefined : exchange;
}
