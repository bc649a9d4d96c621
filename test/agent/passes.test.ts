import { describe, expect, test } from "vitest";
import { createAgentGuard } from "../../src/agent/guard.js";
import { edit, find, read, run, sentence, times } from "./steps.js";

const LOOP = "Let me look at that once more. ".repeat(1000);
const prose = (bytes) =>
  times(bytes / 20, sentence)
    .join(". ")
    .slice(0, bytes);

function pass(agent, text, channel) {
  const stream = agent.stream(channel);
  const verdict = stream.push(text);
  stream.close();
  return verdict;
}

describe.for(["strict", "balanced"])("repeated-stop in the %s preset", (preset) => {
  test("one stop ends the pass, and the second in a row ends the run", async () => {
    const agent = await createAgentGuard({ preset });
    const first = pass(agent, LOOP);
    expect([first.action, agent.halted]).toEqual(["stop", undefined]);
    expect(pass(agent, LOOP)).toEqual(first);
    expect(agent.halted).toMatchObject({
      rule: "repeated-stop",
      evidence: { count: 2, rules: [first.rule, first.rule] },
    });
    expect(pass(agent, "Hello")).toBe(agent.halted);
    expect(agent.beforeTool(find.call)).toBe(agent.halted);
  });

  test("a pass that ends by itself, or a person, breaks the row", async () => {
    const agent = await createAgentGuard({ preset });
    for (const text of [LOOP, "Done.", LOOP]) pass(agent, text);
    agent.userMessage();
    pass(agent, LOOP);
    expect(agent.halted).toBeUndefined();
  });

  test("streams that are open together are one pass, stopped if any stops", async () => {
    const agent = await createAgentGuard({ preset });
    const streams = [agent.stream("reasoning"), agent.stream("text"), agent.stream("text")];
    streams[0].push(LOOP);
    streams[1].push(LOOP);
    streams[2].push("Fine.");
    for (const stream of [...streams, ...streams]) stream.close();
    expect(agent.halted).toBeUndefined();
    pass(agent, LOOP);
    expect(agent.halted?.rule).toBe("repeated-stop");
  });

  test("a stopped stream that is never closed still ends its pass", async () => {
    const agent = await createAgentGuard({ preset });
    agent.stream().push(LOOP);
    agent.stream().push(LOOP);
    expect(agent.halted?.rule).toBe("repeated-stop");
  });
});

describe("turn-budget", () => {
  const spend = (agent) => times(4, () => pass(agent, prose(8000)));

  test("strict stops the run at 32 KiB across passes", async () => {
    const agent = await createAgentGuard({ preset: "strict" });
    spend(agent);
    run(agent, read(1));
    expect(pass(agent, prose(760)).action).toBe("continue");
    expect(pass(agent, "ééé.").action).toBe("continue");
    const stop = pass(agent, ".");
    expect(stop).toMatchObject({
      rule: "turn-budget",
      action: "stop",
      evidence: { count: 32_768, passes: 7 },
    });
    expect(stop.feedback).toMatch(/over budget.*leading option/);
    expect(agent.halted).toBe(stop);
  });

  test.for([
    ["a write that changes state", (agent) => run(agent, edit(1)), false],
    ["a milestone", (agent) => agent.milestone("built"), false],
    ["a person", (agent) => agent.userMessage(), false],
    ["a write that changes nothing", (agent) => run(agent, edit(1, "x", "x")), true],
  ])("after %s", async ([, between, halted]) => {
    const agent = await createAgentGuard({ preset: "strict" });
    spend(agent);
    between(agent);
    spend(agent);
    expect(Boolean(agent.halted)).toBe(halted);
  });

  test("is off in balanced", async () => {
    const agent = await createAgentGuard();
    times(3, () => spend(agent));
    expect(agent.report()).toMatchObject({ findings: [], counters: { bytes: 96_000, passes: 12 } });
  });
});

test("a child's stream reports through its parent, once, with its path", async () => {
  const heard = [];
  const agent = await createAgentGuard({ onFinding: (finding) => heard.push(finding) });
  const stream = agent.child("writer").stream("reasoning");
  const stop = stream.push(LOOP);
  expect([stream.push("more"), stream.finding]).toEqual([stop, stop]);
  expect(stop).toMatchObject({ path: ["writer"], evidence: { channel: "reasoning" } });
  expect(heard.filter(({ action }) => action === "stop")).toEqual([stop]);
  expect(agent.report().findings).toEqual(heard);
});

test("observe mode counts the stops it would have made, and an open stream follows the mode", async () => {
  const agent = await createAgentGuard({ mode: "observe" });
  const stream = agent.stream();
  expect(stream.push(LOOP).action).toBe("continue");
  agent.mode = "enforce";
  expect(stream.push(".").action).toBe("stop");
  stream.close();
  agent.mode = "observe";
  expect(pass(agent, LOOP).action).toBe("continue");
  expect(agent.report().halted).toMatchObject({ rule: "repeated-stop", enforced: false });
});
