import { expect, test } from "vitest";
import { formatEnding } from "../../src/protocols/framing.js";
import { openStream, playing } from "../support/upstream.js";
import { chatChunk, DIALECTS, HEALTHY } from "../support/upstream-events.js";
import { setUp } from "./support.js";

const { anthropic, chat, completions, ollama, responses } = DIALECTS;
const plain = (response) =>
  response.writeHead(200, { "content-type": "application/json" }).end("{ }");

test("a request that is not streamed goes upstream as a stream, with nothing else changed", async () => {
  const { post, upstream } = await setUp(playing(HEALTHY));
  const body = '{"seed":18446744073709551615,"stream":false,"schema":{"2":1.0,"1":{"stream":0}}}';
  const response = await post(chat.path, {}, { body });
  expect(response.headers.get("content-type")).toBe("application/json");
  expect(upstream.requests[0].body).toBe(
    '{"seed":18446744073709551615,"stream":true,"schema":{"2":1.0,"1":{"stream":0}},"stream_options":{"include_usage":true}}',
  );
});

test("completions and Ollama replies are assembled in their own shapes", async () => {
  const { post } = await setUp(playing(HEALTHY));
  expect(await (await post(completions.path, { stream: undefined })).json()).toMatchObject({
    object: "text_completion",
    choices: [{ text: HEALTHY.text, finish_reason: "stop" }],
  });
  expect(await (await post(ollama.path, { stream: false })).json()).toMatchObject({
    message: { content: HEALTHY.text, thinking: HEALTHY.reasoning, tool_calls: [{}] },
    ...{ done: true, done_reason: "stop", eval_count: 7 },
  });
});

test("an upstream that refuses to stream is asked again as the client asked", async () => {
  const { post, upstream, logged, metrics } = await setUp((response, { body }) =>
    JSON.parse(body).stream ? response.writeHead(400).end("No streaming") : plain(response),
  );
  expect(await (await post(chat.path, { stream: false })).text()).toBe("{ }");
  expect(upstream.requests.map(({ body }) => JSON.parse(body).stream)).toEqual([true, false]);
  expect(logged("unguarded")).toMatchObject([{ code: "change_refused", model: "m" }]);
  expect(await metrics()).toContain("loopbrake_guard_failures_total 1\n");
});

test.each([
  ["with --streamed-only", chat.path, '{"a": 1}', { streamedOnly: true }],
  ["for the background", responses.path, '{"background": true}', {}],
  ["for the best of several", completions.path, '{"best_of": 2}', {}],
  ["for audio", chat.path, '{"modalities": ["text", "audio"]}', {}],
  ["for routed experts", chat.path, '{"routed_experts_prompt_start": 0}', {}],
  ["for a cache, on Responses", responses.path, '{"kv_transfer_params": {}}', {}],
  ["for a cache, on Messages", anthropic.path, '{"kv_transfer_params": {}}', {}],
  ["that is not JSON", chat.path, '{"a": ', {}],
])("a request %s passes as it is", async (_, path, body, settings) => {
  const { post, upstream } = await setUp(plain, settings);
  expect(await (await post(path, {}, { body })).text()).toBe("{ }");
  expect(upstream.requests).toMatchObject([{ body }]);
});

test("an error event becomes an error response", async () => {
  const error = { error: { code: 503, message: "Out of memory" } };
  const { post } = await setUp((response) =>
    openStream(response).write(`data: ${JSON.stringify(error)}\n\n`),
  );
  const response = await post(chat.path, { stream: false });
  expect([response.status, await response.json()]).toEqual([503, error]);
});

const events =
  ({ protocol, type }, sent) =>
  (response) =>
    openStream(response, { "content-type": type }).end(formatEnding(protocol.framing, sent));

const CREATED = { type: "response.created", response: { status: "in_progress", output: [] } };
const REFUSED = { message: "No room.", type: "invalid_request_error", param: "input" };
const flat = (code) => ({ type: "error", code, message: REFUSED.message });

test.each([
  [400, responses, [CREATED, flat("context_length_exceeded")]],
  [429, responses, [CREATED, { type: "error", error: { code: "insufficient_quota" } }]],
  [403, responses, [CREATED, flat("a_code_of_next_year")]],
  [400, responses, [CREATED, { type: "response.failed", response: { error: REFUSED } }]],
  [413, chat, [chatChunk({ role: "assistant" }), { error: REFUSED }]],
])(
  "a refusal that a stream gives no status is the plain %i (%#)",
  async (status, dialect, sent) => {
    const { post, upstream } = await setUp((response, { body }) =>
      JSON.parse(body).stream
        ? events(dialect, sent)(response)
        : response
            .writeHead(status, { "retry-after": "7" })
            .end(JSON.stringify({ error: REFUSED })),
    );
    const response = await post(dialect.path, { stream: false });
    expect([response.status, await response.json()]).toEqual([status, { error: REFUSED }]);
    expect(response.headers.get("retry-after")).toBe("7");
    expect(upstream.requests).toHaveLength(2);
  },
);

test("after text, a request is not paid for twice, and its error gets the likely status", async () => {
  const written = { type: "response.output_text.delta", delta: "So" };
  const { post, upstream } = await setUp(
    events(responses, [CREATED, written, flat("invalid_prompt")]),
  );
  expect((await post(responses.path, { stream: false })).status).toBe(400);
  expect(upstream.requests).toHaveLength(1);
});

test.each([
  [{ tool_choice: "required" }, '{"path":"no', "length"],
  [{ max_tokens: 7 }, '{"path":"no', "length"],
  [{ tool_choice: "required", max_tokens: 7 }, "{}", "tool_calls"],
  [{ max_tokens: 8 }, '{"path":"no', "tool_calls"],
])("with %j, a call of %s ends in %s", async (asked, args, finish_reason) => {
  const { post } = await setUp(playing({ args }));
  const reply = await (await post(chat.path, { ...asked, stream: false })).json();
  expect(reply.choices).toMatchObject([{ finish_reason }]);
});

test("a stream that Ollama ends with no last line is its text, as the plain reply is", async () => {
  const { post } = await setUp(events(ollama, ollama.events({ text: "ha ha" }).slice(0, -1)));
  const response = await post(ollama.path, { stream: false });
  expect(response.status).toBe(200);
  expect(await response.json()).toMatchObject({ message: { content: "ha ha" }, done: false });
});
