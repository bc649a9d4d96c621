/** The proxy's side of `--trim`. test/reply has what is held and what is kept. */
import { expect, test } from "vitest";
import { formatEnding } from "../../src/protocols/framing.js";
import { endless, openStream, startUpstream } from "../support/upstream.js";
import { chatChunk, LOOP } from "../support/upstream-events.js";
import { MESSAGES, setUp, spawnProxy } from "./support.js";

const asked = { model: "m", messages: MESSAGES };
const SENTENCE = LOOP.slice(0, 50);

test("with --trim, a reply that is not streamed keeps one copy, and a stream a few", async () => {
  const { origin } = await startUpstream(endless({ text: LOOP }));
  const { completions } = (await spawnProxy(origin, ["--trim"])).openai.chat;
  const [whole] = (await completions.create(asked)).choices;
  expect(whole).toMatchObject({
    finish_reason: "repetition",
    message: { content: SENTENCE },
  });
  const streamed = await completions.stream(asked).finalContent();
  expect(streamed).toMatch(/^(Wait, I should check that again before answering\. ?){1,10}$/);
});

test("without it, a loop that a token limit cut off passes whole, and is logged and counted", async () => {
  const wire = formatEnding("sse", [
    chatChunk({ content: SENTENCE.repeat(9) }),
    chatChunk({}, "length"),
  ]);
  const { post, logged, metrics } = await setUp((response) => openStream(response).end(wire));
  expect(await (await post("/v1/chat/completions")).text()).toBe(wire);
  expect(logged("finding").filter(({ cutOff }) => cutOff)).toMatchObject([{ action: "warn" }]);
  expect(await metrics()).toContain('loopbrake_cut_offs_total{model="m"} 1\n');
});
