import { inputText } from "../../conversation/history.js";
import type { Channel } from "../../core/stream-presets.js";
import { fields, idOf, type Json, string, without } from "../../json/read.js";
import { events as chat } from "../chat/events.js";
import {
  addDelta,
  type Delta,
  type DeltaReader,
  type EventFormat,
  type UpstreamError,
} from "../protocol.js";
import { errorField } from "../upstream-error.js";
import { history } from "./history.js";

/** Where text goes: a part of this type, under this field, in this list of the item. */
export interface PartPlace {
  type: string;
  field: string;
  list: "content" | "summary";
}

export interface DeltaKind {
  channel: Channel;
  part?: PartPlace;
}

const REASONING: DeltaKind = {
  channel: "reasoning",
  part: { type: "reasoning_text", field: "text", list: "content" },
};
const TOOL_INPUT: DeltaKind = { channel: "tool-input" };

export const KINDS = new Map<unknown, DeltaKind>([
  [
    "response.output_text.delta",
    { channel: "text", part: { type: "output_text", field: "text", list: "content" } },
  ],
  [
    "response.refusal.delta",
    { channel: "text", part: { type: "refusal", field: "refusal", list: "content" } },
  ],
  ["response.reasoning_text.delta", REASONING],
  // Other servers' name for it.
  ["response.reasoning.delta", REASONING],
  [
    "response.reasoning_summary_text.delta",
    { channel: "reasoning", part: { type: "summary_text", field: "text", list: "summary" } },
  ],
  ["response.function_call_arguments.delta", TOOL_INPUT],
  ["response.custom_tool_call_input.delta", TOOL_INPUT],
  ["response.shell_call_command.delta", TOOL_INPUT],
  ["response.apply_patch_call_operation_diff.delta", TOOL_INPUT],
  ["response.mcp_call_arguments.delta", TOOL_INPUT],
  ["response.code_interpreter_call_code.delta", TOOL_INPUT],
]);

/** llama.cpp sends no indexes, only ids. */
export const itemKey = (event: Readonly<Json>): string =>
  idOf(event.output_index ?? event.item_id ?? fields(event.item).id) ?? "0";

/** Not by `content_index`, which some versions of vLLM raise with every token. */
const laneOf = (event: Readonly<Json>, { channel, part }: DeltaKind): string =>
  part
    ? `${itemKey(event)}.${part.type}.${idOf(event.summary_index) ?? 0}`
    : `${itemKey(event)}.${channel}${idOf(event.command_index) ?? ""}`;

class ItemReader implements DeltaReader {
  /** A client runs a call only once its item is done, so a cut call needs no holding back. */
  readonly callOpen = false;
  called = false;
  /** Whether the input of the calls has come in deltas. Some servers send it only whole. */
  #streamsInput = false;

  read(value: unknown): Delta[] {
    const event = fields(value);
    const kind = KINDS.get(event.type);
    const deltas: Delta[] = [];
    if (kind) addDelta(deltas, laneOf(event, kind), kind.channel, event.delta);
    this.#streamsInput ||= kind === TOOL_INPUT;
    const [entry] = event.item ? history.entries(event.item) : [];
    if (entry?.kind !== "call") return deltas;
    this.called = true;
    if (event.type === "response.output_item.done" && !this.#streamsInput) {
      addDelta(deltas, laneOf(event, TOOL_INPUT), "tool-input", inputText(entry.args));
    }
    return deltas;
  }
}

function errorOf(event: Readonly<Json>): UpstreamError | undefined {
  // A response that fails is still a response.
  if (event.type === "response.failed") {
    return { status: 200, body: fields(event.response), guessed: true };
  }
  const isFlat = event.type === "error" && !event.error;
  return errorField(isFlat ? { error: without(event, "type", "sequence_number") } : event);
}

function endingOf(sent: Readonly<Json>, _choice?: number, shaping?: Json) {
  const { status, output, incomplete_details, usage } = fields(sent.response ?? sent);
  if (!output || (status !== "completed" && status !== "incomplete")) return undefined;
  // llama.cpp calls a reply that met its limit completed, so only the count tells.
  const isAtLimit = Number(fields(usage).output_tokens) >= Number(shaping?.maxTokens);
  const isCut = status === "incomplete" && fields(incomplete_details).reason !== "content_filter";
  return isAtLimit || isCut ? "token-limit" : "finished";
}

export const events: EventFormat = {
  framing: "named-sse",
  recognizes: ({ type }) => string(type).startsWith("response."),
  opens: ({ type }) => type === "response.created",
  createReader: () => new ItemReader(),
  endingOf,
  // The documented event is flat, but the SDK raises only what is under `error`.
  error: (code, message) => ({
    ...{ type: "error", code, message, param: null },
    ...chat.error(code, message),
  }),
  errorOf,
};
