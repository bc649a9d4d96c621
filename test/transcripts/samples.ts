/** The same short session in every format: a person asks, `make` fails, and the model answers. */

export const jsonLines = (records) =>
  `${records.map((record) => JSON.stringify(record)).join("\n")}\n`;
const pretty = (value) => `${JSON.stringify(value, null, 2)}\n`;
export const sse = (events) => events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("");

const [ASK, PLAN, FAILURE, ANSWER] = ["Build it", "Running make, très vite", "no rule", "It fails"];
const args = { command: "make" };
const json = JSON.stringify(args);
const toolCall = { id: "c1", type: "function", function: { name: "bash", arguments: json } };

const chat = [
  { role: "system", content: "Be brief" },
  { role: "user", content: ASK },
  { role: "assistant", content: PLAN, tool_calls: [toolCall] },
  { role: "tool", tool_call_id: "c1", content: FAILURE },
  { role: "assistant", content: ANSWER },
];

const said = (role, text) => ({
  type: "message",
  role,
  content: [{ type: role === "user" ? "input_text" : "output_text", text }],
});
const items = (output) => [
  said("user", ASK),
  said("assistant", PLAN),
  { type: "function_call", call_id: "c1", name: "bash", arguments: json },
  { type: "function_call_output", call_id: "c1", output },
  said("assistant", ANSWER),
];

const blocks = (content) => [
  { role: "user", content: ASK },
  { id: "m1", role: "assistant", content: [{ type: "text", text: PLAN }] },
  {
    id: "m1",
    role: "assistant",
    content: [{ type: "tool_use", id: "c1", name: "bash", input: args }],
  },
  { role: "user", content: [{ type: "tool_result", tool_use_id: "c1", content }] },
  { id: "m2", role: "assistant", content: [{ type: "text", text: ANSWER }] },
];

const contents = [
  { parts: [{ text: ASK }] },
  { role: "model", parts: [{ text: PLAN }, { functionCall: { name: "bash", args } }] },
  { role: "user", parts: [{ functionResponse: { name: "bash", response: { output: FAILURE } } }] },
  { role: "model", parts: [{ text: ANSWER }] },
];
const candidateChunks = [
  { candidates: [{ content: { role: "model", parts: [contents[1].parts[0]] } }] },
  {
    candidates: [
      { content: { role: "model", parts: [contents[1].parts[1]] }, finishReason: "STOP" },
    ],
  },
  { usageMetadata: { totalTokenCount: 9 } },
];

const geminiHeader = { sessionId: "s1", projectHash: "p" };
const geminiOutput = `${FAILURE}\nExit Code: 2\nSignal: 0\nProcess Group PGID: 771`;
const geminiCall = {
  id: "c1",
  name: "bash",
  args,
  result: [{ functionResponse: { response: { output: geminiOutput } } }],
};
const gemini = [
  { id: "1", type: "user", content: [{ text: ASK }] },
  { id: "2", type: "gemini", content: PLAN, toolCalls: [geminiCall] },
  { id: "3", type: "info", content: "An update is available" },
  { id: "4", type: "gemini", content: ANSWER },
];

const openHands = [
  { id: 0, source: "environment", action: "change_agent_state", args: {} },
  { id: 1, source: "user", action: "message", args: { content: ASK } },
  {
    ...{ id: 2, source: "agent", action: "run", args: { thought: PLAN } },
    tool_call_metadata: { tool_call_id: "c1", model_response: { choices: [{ message: chat[2] }] } },
  },
  {
    id: 3,
    source: "agent",
    observation: "run",
    cause: 2,
    content: FAILURE,
    extras: { metadata: { exit_code: 2 } },
  },
  { id: 4, source: "agent", action: "message", args: { content: ANSWER } },
];

const text = (value) => [{ type: "text", text: value }];
const content = (value) => [{ type: "text", content: value }];

/** An OTLP export of one span. */
function exported(time, operation, more) {
  const attributes = Object.entries({ "operation.name": operation, ...more }).map(
    ([key, value]) => ({
      key: `gen_ai.${key}`,
      value: { stringValue: typeof value === "string" ? value : JSON.stringify(value) },
    }),
  );
  const span = { traceId: "t", spanId: `${time}`, startTimeUnixNano: `${time}`, attributes };
  return { resourceSpans: [{ scopeSpans: [{ spans: [span] }] }] };
}

const asked = `user ${ASK}`;
const acted = [`text ${PLAN}`, `call bash ${json}`];
const story = (result) => [asked, ...acted, result, `text ${ANSWER}`];
const plain = story(`result ${FAILURE}`);
const exited = story(`result ${FAILURE} (exit 2)`);
const streamed = [`text ${PLAN}`, `tool-input ${json}`, `call bash ${json}`];
const fenced = `${PLAN}\n\`\`\`bash\nmake\n\`\`\``;

export const chatChunks = (content, calls = []) =>
  [
    { delta: { role: "assistant", content } },
    ...calls.map((call, index) => ({ delta: { tool_calls: [{ index, ...call }] } })),
    { delta: {}, finish_reason: "stop" },
  ].map((choice) => ({ choices: [{ index: 0, ...choice }] }));

/** By name: the format, the file's text, and what it should be read as. */
export const SAMPLES = {
  "an OpenAI chat request": ["openai-chat", pretty({ model: "m", messages: chat }), plain],
  "a bare list of chat messages": ["openai-chat", pretty(chat), plain],
  "chat messages, one a line": ["openai-chat", jsonLines(chat), plain],
  "a logged request and its response": [
    "openai-chat",
    jsonLines([
      { request: { messages: chat.slice(0, -1) }, response: { choices: [{ message: chat[4] }] } },
    ]),
    plain,
  ],
  "a chat completion": ["openai-chat", pretty({ choices: [{ message: chat[2] }] }), acted],
  "a Responses request": ["openai-responses", pretty({ input: items(FAILURE) }), plain],
  "an Anthropic request": ["anthropic-messages", pretty({ messages: blocks(FAILURE) }), plain],
  "the AI SDK's messages": [
    "ai-sdk",
    pretty([
      chat[1],
      {
        role: "assistant",
        content: [
          ...text(PLAN),
          { type: "tool-call", toolCallId: "c1", toolName: "bash", input: args },
        ],
      },
      {
        role: "tool",
        content: [
          { type: "tool-result", toolCallId: "c1", output: { type: "text", value: FAILURE } },
        ],
      },
      chat[4],
    ]),
    plain,
  ],
  "LangChain's messages": [
    "langchain",
    jsonLines([
      { type: "system", content: "Be brief" },
      { type: "human", content: ASK },
      { type: "ai", content: PLAN, tool_calls: [{ id: "c1", name: "bash", args }] },
      { type: "tool", tool_call_id: "c1", content: FAILURE },
      { type: "ai", content: ANSWER },
    ]),
    plain,
  ],
  "the Agents SDK's items": [
    "openai-agents",
    pretty(
      items("").toSpliced(
        2,
        2,
        { type: "function_call", callId: "c1", name: "bash", arguments: json },
        { type: "function_call_result", callId: "c1", output: { type: "text", text: FAILURE } },
      ),
    ),
    plain,
  ],
  "a Gemini request": ["gemini", pretty({ contents }), plain],
  "a logged Gemini request and its response": [
    "gemini",
    pretty({
      request: { contents: contents.slice(0, -1) },
      response: { candidates: [{ content: contents[3] }] },
    }),
    plain,
  ],
  "a Claude Code session": [
    "claude-code",
    jsonLines([
      { type: "system", content: "A hook ran" },
      { type: "mode", mode: "plan" },
      ...blocks(`Exit code 2\n${FAILURE}`).map((message) => ({
        type: message.role,
        sessionId: "s1",
        message,
      })),
      { type: "notice", text: "Not the model's" },
      { type: "user", sessionId: "s1", isMeta: true, message: { role: "user", content: "Caveat" } },
      { type: "system", sessionId: "s1", subtype: "compact_boundary" },
      {
        type: "user",
        sessionId: "s1",
        isCompactSummary: true,
        message: { role: "user", content: "So far" },
      },
    ]),
    [...exited, "note Caveat", "compacted"],
  ],
  "a Codex rollout": [
    "codex",
    jsonLines([
      { type: "session_meta", payload: { id: "s1" } },
      ...[
        said("user", "<environment_context>cwd</environment_context>"),
        ...items(
          `Chunk ID: 9f\nWall time: 0.1 seconds\nProcess exited with code 2\nOriginal token count: 2\nOutput:\n${FAILURE}`,
        ),
      ].map((payload) => ({ type: "response_item", payload })),
      { type: "event_msg", payload: { type: "agent_message", message: ANSWER } },
      { type: "compacted", payload: { message: "So far" } },
    ]),
    ["note <environment_context>cwd</environment_context>", ...exited, "compacted"],
  ],
  "a Gemini CLI chat": ["gemini-cli", pretty({ ...geminiHeader, messages: gemini }), exited],
  "a Gemini CLI chat in lines, with a message written twice": [
    "gemini-cli",
    jsonLines([
      geminiHeader,
      gemini[0],
      { ...gemini[1], toolCalls: [] },
      { $set: {} },
      ...gemini.slice(1),
    ]),
    exited,
  ],
  "a SWE-agent trajectory": [
    "swe-agent",
    pretty({
      trajectory: [
        { thought: PLAN, action: "make\n", observation: FAILURE },
        { thought: ANSWER, action: "", observation: "" },
      ],
      history: chat,
    }),
    plain.slice(1),
  ],
  "a mini-swe-agent trajectory with fenced commands": [
    "mini-swe-agent",
    pretty({
      trajectory_format: "mini-swe-agent-1",
      messages: [
        chat[1],
        { role: "assistant", content: fenced },
        { role: "user", content: `<returncode>2</returncode>\n${FAILURE}` },
        chat[4],
        { role: "user", content: "Give one command" },
      ],
    }),
    [
      ...exited.with(1, `text ${fenced}`),
      `call (invalid) {"text":"${ANSWER}"}`,
      "result Give one command",
    ],
  ],
  "a mini-swe-agent trajectory with tool calls": [
    "mini-swe-agent",
    pretty({
      trajectory_format: "mini-swe-agent-1.1",
      messages: [...chat.slice(0, -1), { role: "exit", content: "" }],
    }),
    plain.slice(0, -1),
  ],
  "OpenHands events": ["openhands", pretty(openHands), exited],
  "an OpenHands evaluation": [
    "openhands",
    jsonLines([{ instance_id: "i", history: openHands }]),
    exited,
  ],
  "OpenHands SDK events": [
    "openhands",
    jsonLines([
      { kind: "MessageEvent", source: "user", llm_message: { content: text(ASK) } },
      {
        kind: "ActionEvent",
        source: "agent",
        thought: text(PLAN),
        tool_name: "bash",
        tool_call_id: "c1",
        action: args,
      },
      {
        kind: "ObservationEvent",
        source: "environment",
        tool_call_id: "c1",
        observation: { content: text(FAILURE), exit_code: 2 },
      },
      { kind: "MessageEvent", source: "agent", llm_message: { content: text(ANSWER) } },
    ]),
    exited,
  ],
  "an ATIF trajectory": [
    "atif",
    pretty({
      schema_version: "ATIF-v1.6",
      steps: [
        { source: "user", message: ASK },
        {
          ...{ source: "agent", message: PLAN },
          tool_calls: [{ tool_call_id: "c1", function_name: "bash", arguments: args }],
          observation: { results: [{ source_call_id: "c1", content: FAILURE }] },
        },
        { source: "agent", message: ANSWER },
      ],
    }),
    plain,
  ],
  "a browser-use history": [
    "browser-use",
    pretty({
      history: [
        {
          model_output: { next_goal: PLAN, action: [{ bash: args }] },
          result: [{ error: FAILURE }],
          state_message: `<user_request>${ASK}</user_request>`,
        },
        { model_output: { memory: ANSWER, action: [] }, result: [] },
      ],
    }),
    plain,
  ],
  "tau2 results": [
    "tau2",
    pretty({
      simulations: [
        {
          messages: [
            chat[1],
            { ...chat[2], tool_calls: [{ id: "c1", name: "bash", arguments: args }] },
            { role: "tool", id: "c1", content: FAILURE },
            chat[4],
          ],
        },
      ],
    }),
    plain,
  ],
  "an OpenTelemetry trace": [
    "otel",
    jsonLines([
      exported(3, "chat", { "output.messages": [{ role: "assistant", parts: content(ANSWER) }] }),
      exported(2, "execute_tool", {
        "tool.name": "bash",
        "tool.call.arguments": json,
        "tool.call.result": FAILURE,
      }),
      exported(1, "chat", {
        "input.messages": [{ role: "user", parts: content(ASK) }],
        "output.messages": [{ role: "assistant", parts: content(PLAN) }],
      }),
    ]),
    plain,
  ],
  "plain steps": [
    "steps",
    jsonLines([
      {
        steps: [
          { user: ASK },
          { text: PLAN, tool: "bash", args, result: FAILURE, exitCode: 2 },
          { reply: ANSWER },
          { compacted: true },
          { milestone: "tried" },
        ],
      },
    ]),
    [...exited, "note ", "compacted", "milestone"],
  ],
  "a generation in JSON": ["generations", jsonLines([{ id: 1, text: PLAN }]), [`raw ${PLAN}`]],
  "plain text": ["text", `${PLAN}\n${ANSWER}\n`, [`raw ${PLAN}\n${ANSWER}\n`]],
  "a chat stream": [
    "openai-chat-stream",
    `: hello\n\n${sse(chatChunks(PLAN, [toolCall]))}data: [DONE]\n\n`,
    streamed,
  ],
  "a chat stream without its framing": [
    "openai-chat-stream",
    jsonLines([{ choices: [] }, ...chatChunks(PLAN, [toolCall])]),
    streamed,
  ],
  "a Responses stream": [
    "openai-responses-stream",
    sse([
      { type: "response.created", response: {} },
      { type: "response.output_text.delta", output_index: 0, delta: PLAN },
      { type: "response.function_call_arguments.delta", output_index: 1, delta: json },
      { type: "response.completed", response: { output: items("").slice(1, 3) } },
    ]),
    streamed,
  ],
  "an Anthropic stream after its HTTP headers": [
    "anthropic-stream",
    `HTTP/2 200\ncontent-type: text/event-stream\n\n${sse([
      { type: "message_start", message: { type: "message", role: "assistant" } },
      { type: "ping" },
      { type: "content_block_start", index: 0, content_block: { type: "text", text: PLAN } },
      { type: "content_block_start", index: 1, content_block: { type: "tool_use", name: "bash" } },
      { type: "content_block_delta", index: 1, delta: { partial_json: json } },
      { type: "content_block_stop", index: 1 },
      { type: "message_delta", delta: { stop_reason: "tool_use" } },
    ])}`,
    streamed,
  ],
  "a Gemini stream": ["gemini-stream", sse(candidateChunks), streamed],
  "a Gemini stream as a list": ["gemini-stream", pretty(candidateChunks), streamed],
  "a llama.cpp stream": [
    "llama.cpp-stream",
    sse([
      { content: PLAN, stop: false },
      { content: "", stop: true },
    ]),
    streamed.slice(0, 1),
  ],
  "an Ollama stream": [
    "ollama",
    jsonLines([
      { message: { role: "assistant", content: PLAN }, done: false },
      {
        message: {
          role: "assistant",
          content: "",
          tool_calls: [{ function: { name: "bash", arguments: args } }],
        },
        done: true,
      },
    ]),
    streamed,
  ],
};
