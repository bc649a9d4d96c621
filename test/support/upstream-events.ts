/** What a server sends for one reply, in each protocol. */
import { anthropic } from "../../src/protocols/anthropic/index.js";
import { chat } from "../../src/protocols/chat/index.js";
import { completions } from "../../src/protocols/completions/index.js";
import { formatEnding } from "../../src/protocols/framing.js";
import { gemini } from "../../src/protocols/gemini/index.js";
import { llama } from "../../src/protocols/llama/index.js";
import { ollama } from "../../src/protocols/ollama/index.js";
import { responses } from "../../src/protocols/responses/index.js";

/** A reply's reasoning, its text, and the JSON arguments of a call to the tool `write`. */
export interface Script {
  reasoning?: string;
  text?: string;
  args?: string;
}

export const HEALTHY = {
  reasoning: "The user wants a note saved, so one call will do.",
  text: "Voilà, 笔记 is on its way 🚀.",
  args: '{"path":"note.txt","body":"Buy oat milk"}',
};

export const LOOP = "Wait, I should check that again before answering. ".repeat(2000);
export const LOOPING_ARGS = JSON.stringify({ path: "note.txt", body: LOOP });

const pieces = (text = ""): string[] => text.match(/.{1,12}/gsu) ?? [];

export const chatChunk = (delta, finish_reason = null, index = 0) => ({
  ...{ id: "chatcmpl-1", object: "chat.completion.chunk", created: 1, model: "m" },
  choices: [{ index, delta, finish_reason }],
});

function chatEvents({ reasoning, text, args }: Script) {
  const call = {
    index: 0,
    id: "call_1",
    type: "function",
    function: { name: "write", arguments: "" },
  };
  return [
    chatChunk({ role: "assistant", content: null }),
    ...pieces(reasoning).map((piece) => chatChunk({ reasoning_content: piece })),
    ...pieces(text).map((content) => chatChunk({ content })),
    ...(args ? [chatChunk({ tool_calls: [call] })] : []),
    ...pieces(args).map((piece) =>
      chatChunk({ tool_calls: [{ index: 0, function: { arguments: piece } }] }),
    ),
    chatChunk({}, args ? "tool_calls" : "stop"),
    {
      ...chatChunk({}),
      choices: [],
      usage: { prompt_tokens: 3, completion_tokens: 7, total_tokens: 10 },
    },
  ];
}

function completionsEvents({ text }: Script) {
  const chunk = (piece, finish_reason = null) => ({
    ...{ id: "cmpl-1", object: "text_completion", created: 1, model: "m" },
    choices: [{ index: 0, text: piece, logprobs: null, finish_reason }],
  });
  return [...pieces(text).map((piece) => chunk(piece)), chunk("", "stop")];
}

function anthropicEvents({ reasoning, text, args }: Script) {
  const blocks = [
    reasoning && [
      { type: "thinking", thinking: "", signature: "" },
      ...pieces(reasoning).map((thinking) => ({ type: "thinking_delta", thinking })),
      { type: "signature_delta", signature: "c2ln" },
    ],
    text && [
      { type: "text", text: "" },
      ...pieces(text).map((piece) => ({ type: "text_delta", text: piece })),
    ],
    args && [
      { type: "tool_use", id: "toolu_1", name: "write", input: {} },
      ...pieces(args).map((partial_json) => ({ type: "input_json_delta", partial_json })),
    ],
  ].filter(Boolean);
  const message = { id: "msg_1", type: "message", role: "assistant", model: "m", content: [] };
  return [
    {
      type: "message_start",
      message: { ...message, stop_reason: null, usage: { input_tokens: 3, output_tokens: 1 } },
    },
    { type: "ping" },
    ...blocks.flatMap(([content_block, ...deltas], index) => [
      { type: "content_block_start", index, content_block },
      ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
      { type: "content_block_stop", index },
    ]),
    {
      type: "message_delta",
      delta: { stop_reason: args ? "tool_use" : "end_turn", stop_sequence: null },
      usage: { output_tokens: 7 },
    },
    { type: "message_stop" },
  ];
}

function responsesEvents({ reasoning, text, args }: Script) {
  const events = [];
  const output = [];
  function addItem(empty, filled, inner) {
    const output_index = output.length;
    events.push({ type: "response.output_item.added", output_index, item: empty });
    for (const event of inner) events.push({ ...event, item_id: empty.id, output_index });
    output.push({ ...empty, ...filled, status: "completed" });
    events.push({ type: "response.output_item.done", output_index, item: output.at(-1) });
  }
  const partEvents = (partName, textName, part, place) =>
    [
      { type: `response.${partName}.added`, part: { ...part, text: "" } },
      ...pieces(part.text).map((delta) => ({ type: `response.${textName}.delta`, delta })),
      { type: `response.${textName}.done`, text: part.text },
      { type: `response.${partName}.done`, part },
    ].map((event) => ({ ...event, ...place }));

  if (reasoning) {
    const part = { type: "summary_text", text: reasoning };
    const inner = partEvents("reasoning_summary_part", "reasoning_summary_text", part, {
      summary_index: 0,
    });
    addItem({ id: "rs_1", type: "reasoning", summary: [] }, { summary: [part] }, inner);
  }
  if (text) {
    const part = { type: "output_text", text, annotations: [] };
    const inner = partEvents("content_part", "output_text", part, { content_index: 0 });
    addItem(
      { id: "msg_1", type: "message", role: "assistant", content: [] },
      { content: [part] },
      inner,
    );
  }
  if (args) {
    const inner = pieces(args).map((delta) => ({
      type: "response.function_call_arguments.delta",
      delta,
    }));
    const call = {
      id: "fc_1",
      type: "function_call",
      call_id: "call_1",
      name: "write",
      arguments: "",
    };
    addItem(call, { arguments: args }, inner);
  }
  const response = { id: "resp_1", object: "response", created_at: 1, model: "m" };
  return [
    { type: "response.created", response: { ...response, status: "in_progress", output: [] } },
    ...events,
    { type: "response.completed", response: { ...response, status: "completed", output } },
  ].map((event, sequence_number) => ({ ...event, sequence_number }));
}

function ollamaEvents({ reasoning, text, args }: Script) {
  const line = (message) => ({
    ...{ model: "m", created_at: "2026-01-01T00:00:00Z", done: false },
    message: { role: "assistant", content: "", ...message },
  });
  return [
    ...pieces(reasoning).map((thinking) => line({ thinking })),
    ...pieces(text).map((content) => line({ content })),
    ...(args
      ? [line({ tool_calls: [{ function: { name: "write", arguments: JSON.parse(args) } }] })]
      : []),
    { ...line({}), done: true, done_reason: "stop", eval_count: 7 },
  ];
}

function geminiEvents({ reasoning, text, args }: Script) {
  const parts = [
    ...pieces(reasoning).map((piece) => ({ text: piece, thought: true })),
    ...pieces(text).map((piece) => ({ text: piece })),
    ...(args ? [{ functionCall: { name: "write", args: JSON.parse(args) } }] : []),
    { text: "" },
  ];
  return parts.map((part, at) => ({
    candidates: [
      {
        content: { role: "model", parts: [part] },
        ...(at === parts.length - 1 ? { finishReason: "STOP" } : {}),
        index: 0,
      },
    ],
    usageMetadata: { promptTokenCount: 3, candidatesTokenCount: at, totalTokenCount: 3 + at },
    ...{ modelVersion: "m", responseId: "gen_1" },
  }));
}

function llamaEvents({ text }: Script) {
  return [
    ...pieces(text).map((content, at) => ({ index: 0, content, tokens: [at], stop: false })),
    { index: 0, content: "", tokens: [], stop: true, stop_type: "eos" },
  ];
}

const dialect = (protocol, path: string, events: (script: Script) => object[]) => ({
  name: protocol.name,
  protocol,
  path,
  events,
  type: protocol.framing === "ndjson" ? "application/x-ndjson" : "text/event-stream",
  wire: (script: Script) => formatEnding(protocol.framing, events(script)),
});

export const DIALECTS = {
  chat: dialect(chat, "/v1/chat/completions", chatEvents),
  completions: dialect(completions, "/v1/completions", completionsEvents),
  responses: dialect(responses, "/v1/responses", responsesEvents),
  anthropic: dialect(anthropic, "/v1/messages", anthropicEvents),
  ollama: dialect(ollama, "/api/chat", ollamaEvents),
};

/** The protocols whose requests differ in more than their path. */
export const GEMINI = dialect(
  gemini,
  "/v1beta/models/m:streamGenerateContent?alt=sse",
  geminiEvents,
);
export const LLAMA = dialect(llama, "/completion", llamaEvents);

export const ALL = Object.values(DIALECTS);
export const WITH_TOOLS = ALL.filter(({ name }) => name !== "completions");
export const EVERY_PROTOCOL = [...ALL, GEMINI, LLAMA];
export const EVERY_CHAT = [...WITH_TOOLS, GEMINI];
