/** With no finding, a client gets through the proxy what the upstream sends it directly. */
import { expect, test } from "vitest";
import { openStream } from "../support/upstream.js";
import { setUp } from "./support.js";

/** What parsing JSON and writing it again would change. */
const FRAGILE = '{"id":12345678901234567890,"10":1.0,"2":-0,"rate":1e-7}';
const halves = (text: string) =>
  [text.slice(0, 15), text.slice(15)].map((half) => JSON.stringify(half));

const sse = (events: string[]) => events.map((data) => `data: ${data}\n\n`).join("");
const named = (events: string[]) =>
  events.map((data) => `event: ${JSON.parse(data).type}\ndata: ${data}\n\n`).join("");

const CITED =
  '"id":"c1","created":1,"model":"m","citations":["https://a.example","https://b.example"]';
const chatChunk = (choice: string) =>
  `{${CITED},"object":"chat.completion.chunk","choices":[{"index":0,${choice}}]}`;
const TOOL_USE = '"type":"tool_use","id":"t1","name":"pay","input":';
const MESSAGE = '"id":"m1","type":"message","role":"assistant","model":"m"';
const GEMINI_CALL = `{"functionCall":{"name":"pay","args":${FRAGILE}},"thoughtSignature":"c2ln"}`;
const gemini = (parts: string, rest = "") =>
  `{"candidates":[{"content":{"role":"model","parts":[${parts}]}${rest},"index":0}],"modelVersion":"m"}`;
const OLLAMA_CALLS = `"tool_calls":[{"function":{"name":"pay","arguments":${FRAGILE}}}]`;

/** Each upstream's reply, as it sends it whole and as it streams it. */
const UPSTREAMS = [
  {
    path: "/v1/chat/completions",
    whole: `{${CITED},"object":"chat.completion","choices":[{"index":0,"message":{"role":"assistant","content":"Déjà paid."},"token_ids":[7,8],"finish_reason":"stop","stop_reason":12345678901234567890}]}`,
    stream: sse([
      chatChunk(
        '"delta":{"role":"assistant","content":"Déjà"},"token_ids":[7],"finish_reason":null',
      ),
      chatChunk(
        '"delta":{"content":" paid."},"token_ids":[8],"finish_reason":"stop","stop_reason":12345678901234567890',
      ),
      "[DONE]",
    ]),
    exact: "12345678901234567890",
  },
  {
    path: "/v1/messages",
    whole: `{${MESSAGE},"content":[{${TOOL_USE}${FRAGILE}}],"stop_reason":"tool_use","stop_sequence":null,"usage":{"input_tokens":3,"output_tokens":9}}`,
    stream: named([
      `{"type":"message_start","message":{${MESSAGE},"content":[],"stop_reason":null,"stop_sequence":null,"usage":{"input_tokens":3,"output_tokens":1}}}`,
      `{"type":"content_block_start","index":0,"content_block":{${TOOL_USE}{}}}`,
      ...halves(FRAGILE).map(
        (half) =>
          `{"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":${half}}}`,
      ),
      '{"type":"content_block_stop","index":0}',
      '{"type":"message_delta","delta":{"stop_reason":"tool_use","stop_sequence":null},"usage":{"output_tokens":9}}',
      '{"type":"message_stop"}',
    ]),
  },
  {
    path: "/v1/responses",
    whole: `{"id":"r1","status":"completed","output":[],"metadata":${FRAGILE}}`,
    stream: named([
      '{"type":"response.created","response":{"id":"r1","status":"in_progress","output":[]}}',
      `{"type":"response.completed","response":{"id":"r1","status":"completed","output":[],"metadata":${FRAGILE}}}`,
    ]),
  },
  {
    path: "/v1beta/models/m:generateContent",
    streamPath: "/v1beta/models/m:streamGenerateContent?alt=sse",
    whole: gemini(`{"text":"Déjà paid."},${GEMINI_CALL}`, ',"finishReason":"STOP"'),
    stream: sse([
      gemini('{"text":"Déjà"}'),
      gemini('{"text":" paid."}'),
      gemini(GEMINI_CALL, ',"finishReason":"STOP"'),
    ]),
  },
  {
    path: "/api/chat",
    type: "application/x-ndjson",
    whole: `{"model":"m","message":{"role":"assistant","content":"Paid.",${OLLAMA_CALLS}},"done":true,"done_reason":"stop"}`,
    stream: [
      `{"model":"m","message":{"role":"assistant","content":"Paid.",${OLLAMA_CALLS}},"done":false}\n`,
      '{"model":"m","message":{"role":"assistant","content":""},"done":true,"done_reason":"stop"}\n',
    ].join(""),
  },
];

test.each(UPSTREAMS)("$path", async (reply) => {
  const { path, streamPath = path, type = "text/event-stream", exact = FRAGILE } = reply;
  const { url, upstream, metrics } = await setUp((response, seen) => {
    response.setHeader("x-request-id", "r-1");
    const streams = JSON.parse(seen.body).stream || seen.url.includes(":stream");
    if (streams) openStream(response, { "content-type": type }).end(reply.stream);
    else response.writeHead(200, { "content-type": "application/json" }).end(reply.whole);
  });
  async function ask(origin: string, stream: boolean) {
    const init = { method: "POST", body: JSON.stringify({ stream }) };
    const response = await fetch(origin + (stream ? streamPath : path), init);
    const headers = ["content-type", "x-request-id"].map((name) => response.headers.get(name));
    return { status: response.status, headers, body: await response.text() };
  }
  const parsed = (answer) => ({ ...answer, body: JSON.parse(answer.body) });

  expect(await ask(url, true)).toEqual(await ask(upstream.origin, true));
  const assembled = await ask(url, false);
  expect(parsed(assembled)).toEqual(parsed(await ask(upstream.origin, false)));
  expect(assembled.body).toContain(exact);
  expect(await metrics()).toMatch(/outcome="guarded".*} 2\n/);
});
