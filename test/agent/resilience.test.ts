// Hosts that throw, leak or hold on to things.

import { describe, expect, test } from "vitest";
import { createAgentGuard } from "../../src/agent/guard.js";
import { CAPS } from "../../src/core/agent-presets.js";
import { loadKernel } from "../../src/kernel/instance.js";
import { find, inRound, paragraph, play, read, run, times } from "./steps.js";

const LOOP = "Let me look at that once more. ".repeat(1000);
const loop = times(5, () => find);

describe.for(["feedback", "onFinding"])("when %s throws", (callback) => {
  const broken = new Error("the logger is down");
  const options = {
    [callback]() {
      throw broken;
    },
  };
  function thrownBy(act) {
    try {
      act();
    } catch (error) {
      return error;
    }
  }

  test.for([
    ["guard", (agent) => agent],
    ["child", (agent) => agent.child("a")],
  ])("the caller gets the error, and the %s ends as it would have", async ([, pick]) => {
    const [sound, agent] = [await createAgentGuard(), await createAgentGuard(options)];
    play(pick(sound), loop);
    const errors = loop.map((item) => thrownBy(() => run(pick(agent), item)));
    expect(errors).toEqual([undefined, undefined, broken, broken, broken]);
    expect(agent.snapshot()).toEqual(sound.snapshot());
    expect(pick(agent).beforeTool(find.call).action).toBe("stop");
  });

  test("the call that ends a round is still counted", async () => {
    const [sound, agent] = [await createAgentGuard(), await createAgentGuard(options)];
    for (const guard of [sound, agent]) {
      for (let round = 0; round < 4; round++) {
        const [first, unanswered] = inRound(round, [find, read(1)]);
        for (const { call } of [first, unanswered]) thrownBy(() => guard.beforeTool(call));
        guard.afterTool(first.call, first.result);
      }
    }
    expect(sound.report().findings).not.toEqual([]);
    expect(agent.snapshot()).toEqual(sound.snapshot());
  });

  test("a stream keeps its stop, its bytes and its place in the row of stops", async () => {
    const agent = await createAgentGuard(options);
    for (let pass = 0; pass < 2; pass++) {
      const stream = agent.stream();
      expect(thrownBy(() => stream.push(LOOP))).toBe(broken);
      expect(stream.push("more").action).toBe("stop");
      stream.close();
    }
    expect(agent.halted.rule).toBe("repeated-stop");
    expect(agent.report().counters.bytes).toBeGreaterThan(0);
  });
});

describe("a child that the host holds", () => {
  const crowd = (agent, from = 0) => times(CAPS.children, (id) => agent.child(`${from + id}`));

  test("is not evicted while it works", async () => {
    const agent = await createAgentGuard();
    const held = agent.child("held");
    for (let id = 0; id < 200; id++) {
      agent.child(`${id}`);
      run(held, read(1 + id * 30));
    }
    expect(agent.child("held")).toBe(held);
  });

  test("takes its place back when it is used after eviction, and is counted once", async () => {
    const agent = await createAgentGuard();
    const held = agent.child("held");
    play(held, loop.slice(2));
    crowd(agent);
    expect(agent.report().foldedChildren).toEqual({ children: 1, steps: 3, findings: 1 });
    play(held, loop.slice(3));
    const { children, foldedChildren, findings } = agent.report();
    expect(children.at(-1)).toMatchObject({ id: "held", halted: { action: "stop" } });
    expect(children).toHaveLength(CAPS.children);
    expect(foldedChildren).toEqual({ children: 1, steps: 0, findings: 0 });
    expect(findings).toContainEqual(held.halted);
  });

  test("has its findings and its halt when it is asked for again after eviction", async () => {
    const first = await createAgentGuard();
    play(first.child("early"), loop);
    const { halted, findings, findingsByRule } = first.child("early").report();
    crowd(first);
    const agent = await createAgentGuard({ restore: first.snapshot() });
    expect(agent.child("early").report()).toMatchObject({
      halted,
      findings: findings.slice(-CAPS.remnantFindings),
      findingsByRule,
    });
    expect(agent.report().foldedChildren.findings).toBe(0);
    crowd(agent, 100);
    agent.userMessage();
    expect(agent.child("early").halted).toBeUndefined();
    expect(agent.child("early").report().findingsByRule).toEqual(findingsByRule);
  });

  test("leaves a bounded remnant", async () => {
    const agent = await createAgentGuard();
    const all = CAPS.children + CAPS.remnants + 1;
    for (let id = 0; id < all; id++) play(agent.child(`${id}`), loop);
    expect(agent.child("1").halted).toBeDefined();
    expect(agent.child("0").halted).toBeUndefined();
  });

  test("catches up on the turn and the mode that it missed, down to its own children", async () => {
    const agent = await createAgentGuard();
    const held = agent.child("held").child("inner");
    play(held, loop);
    crowd(agent);
    agent.userMessage();
    expect(held.halted).toBeUndefined();
    crowd(agent, 100);
    agent.mode = "observe";
    expect(held.mode).toBe("observe");
  });
});

describe("streams that are never closed", () => {
  const leak = (agent, count) => times(count, (at) => agent.stream().push(paragraph(at)));

  test("take bounded memory, even while the host holds them", async () => {
    const agent = await createAgentGuard();
    const held = [];
    const bytesAfter = (count) => {
      for (let at = 0; at < count; at++) {
        held.push(agent.child(`${at % 100}`).stream());
        held.at(-1).push(paragraph(at));
      }
      return loadKernel().memory.buffer.byteLength;
    };
    const full = bytesAfter(2 * CAPS.openStreams);
    expect(bytesAfter(3000)).toBe(full);
  });

  test("do not run passes together across a step", async () => {
    const agent = await createAgentGuard();
    for (let at = 0; at < 6; at++) {
      agent.stream().push(at % 2 ? "Reading it." : LOOP);
      run(agent, read(1 + at * 30));
    }
    expect(agent.halted).toBeUndefined();
    expect(agent.report().counters.passes).toBe(6);
  });

  test("keep their stop after eviction", async () => {
    const agent = await createAgentGuard();
    const stream = agent.stream();
    const stop = stream.push(LOOP);
    leak(agent, CAPS.openStreams);
    expect([stream.push("more"), stream.finding]).toEqual([stop, stop]);
  });

  test("are watched again if they go on after eviction, with offsets from their start", async () => {
    const agent = await createAgentGuard();
    const stream = agent.stream();
    stream.push("x".repeat(100));
    leak(agent, CAPS.openStreams);
    const fresh = agent.child("other").stream().push(LOOP);
    expect(stream.push(LOOP).evidence).toMatchObject({
      start: 100 + fresh.evidence.start,
      offset: 100 + fresh.evidence.offset,
    });
    stream.close();
    expect(() => stream.push("more")).toThrow("after close()");
  });
});
