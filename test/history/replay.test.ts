import { describe, expect, test, vi } from "vitest";
import { createAgentGuard } from "../../src/agent/guard.js";
import { markFeedback } from "../../src/conversation/feedback.js";
import { Replay } from "../../src/history/replay.js";

describe("a replay", () => {
  const call = (id, name, round) => ({ kind: "call", id, name, args: {}, round });
  const result = (id, output, name?) => ({ kind: "result", id, name, output });

  /** Each call's name, with the output that the agent guard was shown for it. */
  async function pairs(entries) {
    const agent = await createAgentGuard();
    const afterTool = vi.spyOn(agent, "afterTool");
    const replay = new Replay(agent);
    for (const entry of entries) replay.push(entry);
    return afterTool.mock.calls.map(([{ name }, { output }]) => name + output);
  }

  test("pairs results by id, in any order", async () => {
    expect(
      await pairs([
        call("1", "a", 1),
        call("2", "b", 1),
        result("2", "!"),
        result("9", "?"),
        result("1", "."),
      ]),
    ).toEqual(["b!", "a."]);
  });

  test("pairs results that have no id by name, or else in order", async () => {
    const calls = ["a", "b", "c"].map((name) => call(undefined, name, 1));
    const results = [result(undefined, "3", "c"), result(undefined, "1"), result(undefined, "2")];
    expect(await pairs([...calls, ...results])).toEqual(["c3", "a1", "b2"]);
  });

  test("gives a reused id to the latest round, not to a call that was never answered", async () => {
    expect(await pairs([call("0", "a", 1), call("0", "b", 2), result("0", "!")])).toEqual(["b!"]);
  });

  test("does not take the guard's feedback for a tool's output", async () => {
    expect(await pairs([call("1", "a", 1), result("1", markFeedback("Not run."))])).toEqual([]);
  });

  test("returns each entry's finding, and a person's turn lifts a halt", async () => {
    const replay = new Replay(await createAgentGuard({ preset: "strict" }));
    const step = (round) =>
      replay.push(call("1", "ls", round)) ?? replay.push(result("1", "a.txt"));
    expect([1, 2, 3, 4, 5].map(step).at(-1)).toMatchObject({
      action: "stop",
      rule: "identical-call",
    });
    replay.push({ kind: "user", text: "Go on." });
    expect(step(6)).toBeUndefined();
  });
});

describe("a pass with no call", () => {
  const says = (text, channel = "text") => ({ kind: "text", channel, text });
  const note = (text = "") => ({ kind: "note", text });

  async function replies(entries, options?) {
    const agent = await createAgentGuard();
    const afterReply = vi.spyOn(agent, "afterReply");
    const replay = new Replay(agent, options);
    for (const entry of entries) replay.push(entry);
    return afterReply.mock.calls.flat();
  }

  test.each([true, false])(
    "is one step when a harness goes on (guardText %s)",
    async (guardText) => {
      const entries = [says("Hm.", "reasoning"), says("I will "), says("do it."), note(), note()];
      expect(await replies(entries, { guardText })).toEqual(["I will do it."]);
    },
  );

  test.each([
    ["a person answers", [says("Done."), { kind: "user", text: "Thanks." }, note()]],
    ["nothing answers", [says("Done.")]],
    ["the pass made a call", [{ kind: "call", name: "ls", args: {} }, says("Looking."), note()]],
    [
      "a person ran a command",
      [says("Done."), note("Caveat: The messages below are local."), note()],
    ],
    ["it waited for news", [says("Waiting."), note("<task-notification>7</task-notification>")]],
  ])("is no step when %s", async (_, entries) => {
    expect(await replies(entries)).toEqual([]);
  });
});

test("a person's words reach the agent guard and the stream guards", async () => {
  const agent = await createAgentGuard();
  const [userMessage, stream] = [vi.spyOn(agent, "userMessage"), vi.spyOn(agent, "stream")];
  const replay = new Replay(agent, { guardText: true });
  replay.push({ kind: "user", text: "Say it 80 times." });
  for (let step = 0; step < 100; step++) replay.push({ kind: "result", output: `page ${step}` });
  replay.push({ kind: "text", channel: "text", text: "It." });
  replay.endPass();
  expect(userMessage).toHaveBeenCalledWith("Say it 80 times.");
  expect(stream.mock.lastCall[1].prompt).toContain("Say it 80 times.");
  expect(stream.mock.lastCall[1].prompt).toContain("page 99");
});
