import { expect, test } from "vitest";
import { openStream, playing } from "../support/upstream.js";
import { DIALECTS, HEALTHY } from "../support/upstream-events.js";
import { setUp } from "./support.js";

const { chat, completions, ollama, responses } = DIALECTS;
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
