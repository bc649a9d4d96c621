/**
 * One reply in each client's protocol. It is written apart from src/protocols, so that a mistake
 * there is not made here too.
 */

export interface Move {
  reasoning?: string;
  text?: string;
  calls?: { name: string; args: object }[];
}

const pieces = (text = ""): string[] => text.match(/.{1,60}/gs) ?? [];

function* messagesEvents({ reasoning, text, calls = [] }: Move, id: string) {
  const deltas = (type, field, whole) => pieces(whole).map((piece) => ({ type, [field]: piece }));
  const blocks = [
    reasoning && [
      { type: "thinking", thinking: "", signature: "" },
      ...deltas("thinking_delta", "thinking", reasoning),
      { type: "signature_delta", signature: "signed" },
    ],
    text && [{ type: "text", text: "" }, ...deltas("text_delta", "text", text)],
    ...calls.map(({ name, args }, at) => [
      { type: "tool_use", id: `toolu_${id}_${at}`, name, input: {} },
      ...deltas("input_json_delta", "partial_json", JSON.stringify(args)),
    ]),
  ].filter(Boolean);
  const usage = { input_tokens: 20, output_tokens: 5 };
  const message = { id: `msg_${id}`, type: "message", role: "assistant", model: "scripted" };
  yield { type: "message_start", message: { ...message, content: [], usage } };
  for (const [index, [content_block, ...rest]] of blocks.entries()) {
    yield { type: "content_block_start", index, content_block };
    for (const delta of rest) yield { type: "content_block_delta", index, delta };
    yield { type: "content_block_stop", index };
  }
  const stop_reason = calls.length > 0 ? "tool_use" : "end_turn";
  yield { type: "message_delta", delta: { stop_reason }, usage };
  yield { type: "message_stop" };
}

function* responsesEvents({ reasoning, text, calls = [] }: Move, id: string) {
  const parts = [
    reasoning && {
      opened: { type: "reasoning", id: `rs_${id}`, summary: [] },
      stream: ["reasoning_summary_text", reasoning],
      closed: { summary: [{ type: "summary_text", text: reasoning }], encrypted_content: "sealed" },
    },
    text && {
      opened: { type: "message", id: `msg_${id}`, role: "assistant", content: [] },
      stream: ["output_text", text],
      closed: { content: [{ type: "output_text", text }] },
    },
    ...calls.map(({ args, ...call }, at) => ({
      opened: {
        ...{ type: "function_call", id: `fc_${id}_${at}`, call_id: `call_${id}_${at}` },
        ...{ ...call, arguments: "" },
      },
      stream: ["function_call_arguments", JSON.stringify(args)],
      closed: { arguments: JSON.stringify(args) },
    })),
  ].filter(Boolean);
  const response = { id: `resp_${id}`, object: "response", status: "in_progress", output: [] };
  const output = parts.map(({ opened, closed }) => ({ ...opened, ...closed }));
  yield { type: "response.created", response };
  for (const [output_index, { opened, stream }] of parts.entries()) {
    const place = { item_id: opened.id, output_index, content_index: 0, summary_index: 0 };
    yield { type: "response.output_item.added", output_index, item: opened };
    for (const delta of pieces(stream[1])) {
      yield { type: `response.${stream[0]}.delta`, ...place, delta };
    }
    yield { type: "response.output_item.done", output_index, item: output[output_index] };
  }
  const usage = { input_tokens: 20, output_tokens: 5, total_tokens: 25 };
  yield {
    type: "response.completed",
    response: { ...response, status: "completed", output, usage },
  };
}

function* geminiEvents({ reasoning, text, calls = [] }: Move) {
  const chunk = (parts, finishReason?) => ({
    candidates: [{ content: { role: "model", parts }, finishReason }],
  });
  for (const piece of pieces(reasoning)) yield chunk([{ text: piece, thought: true }]);
  for (const piece of pieces(text)) yield chunk([{ text: piece }]);
  const last = calls.map((functionCall) => ({ functionCall }));
  yield chunk(last.length > 0 ? last : [{ text: "" }], "STOP");
}

function* chatEvents({ reasoning, text, calls = [] }: Move, id: string) {
  const chunk = (delta, finish_reason = null) => ({
    ...{ id: `chatcmpl-${id}`, object: "chat.completion.chunk", created: 0, model: "scripted" },
    choices: [{ index: 0, delta, finish_reason }],
  });
  for (const piece of pieces(reasoning)) yield chunk({ reasoning_content: piece });
  for (const piece of pieces(text)) yield chunk({ content: piece });
  for (const [index, { name, args }] of calls.entries()) {
    const opened = { index, id: `call_${id}_${index}`, type: "function" };
    yield chunk({ tool_calls: [{ ...opened, function: { name, arguments: "" } }] });
    for (const piece of pieces(JSON.stringify(args))) {
      yield chunk({ tool_calls: [{ index, function: { arguments: piece } }] });
    }
  }
  yield chunk({}, calls.length > 0 ? "tool_calls" : "stop");
}

/** `refuses` is true of a request that the hosted API answers with 400: cut reasoning, sent back. */
export const ROUTES = [
  {
    path: /\/v1\/messages$/,
    events: messagesEvents,
    refuses: ({ messages }) =>
      messages
        .flatMap(({ content }) => content)
        .some(({ type, signature }) => type === "thinking" && !signature),
  },
  {
    path: /\/responses$/,
    events: responsesEvents,
    refuses: ({ input }) =>
      input.some((item) => item.type === "reasoning" && !item.encrypted_content),
  },
  { path: /:streamGenerateContent$/, events: geminiEvents },
  { path: /\/chat\/completions$/, events: chatEvents, last: "data: [DONE]\n\n" },
];
