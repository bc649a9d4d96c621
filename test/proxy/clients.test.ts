/** Which ending a client gets. test/clients runs the real programs. */
import { expect, test } from "vitest";
import { endless, openStream } from "../support/upstream.js";
import { DIALECTS, LOOP, LOOPING_ARGS } from "../support/upstream-events.js";
import { ledgerHistory, setUp, signal } from "./support.js";

const { chat } = DIALECTS;
const from = (userAgent: string) => ({ headers: { "user-agent": userAgent } });
const KNOWN = "opencode/1.19.5";

test.each([
  [KNOWN, undefined, "stop"],
  [KNOWN, "repetition", "repetition"],
  [KNOWN, "length", "length"],
  ["curl/8.14.1", undefined, "repetition"],
])("%s with --finish-reason %s ends in %s", async (userAgent, finishReason, reason) => {
  const { post } = await setUp(endless({ text: LOOP }), { finishReason, agentRules: "enforce" });
  const ask = async (messages) =>
    (await (await post(chat.path, { stream: false, messages }, from(userAgent))).json()).choices[0];
  const [stopped, halted] = [await ask(ledgerHistory(1)), await ask(ledgerHistory(1, 8))];
  expect([stopped.finish_reason, halted.finish_reason]).toEqual([reason, reason]);
  expect(stopped.message.content.includes("[loopbrake]")).toBe(reason === "stop");
});

test("a known client never gets part of a call, and hears that the stream is alive", async () => {
  const wire = chat.wire({ args: LOOPING_ARGS });
  const heard = signal();
  const { post } = await setUp(
    async (response) => {
      openStream(response).write(wire.slice(0, 2000));
      await heard.fired;
      response.write(wire.slice(2000));
    },
    { holdCallsSeconds: 0.01 },
  );
  let received = "";
  const { body } = await post(chat.path, {}, from(KNOWN));
  for await (const text of body.pipeThrough(new TextDecoderStream())) {
    received += text;
    if (received.match(/^:/gm)?.length >= 3) heard.fire();
  }
  expect(received).toContain('"finish_reason":"stop"');
  expect(received).not.toMatch(/tool_calls|loopbrake_cut_tool_call/);
});
