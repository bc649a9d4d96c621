import { describe, expect, test } from "vitest";
import { PassGuard } from "../../src/reply/pass-guard.js";
import { createStreamGuard } from "../../src/stream/guard.js";
import { LOOP } from "../support/upstream-events.js";

const text = (lane, piece) => ({ lane, channel: "text", text: piece });

describe("a pass's guard", () => {
  test("finds a loop in one lane among others, and keeps each lane's text", () => {
    const guard = new PassGuard((channel) => createStreamGuard({ channel }), {
      keepChars: Infinity,
    });
    expect(guard.push([text("a", "Fine.\n<thi"), text("b", "<thi")])).toBeUndefined();
    const stop = guard.push([text("b", `nk>${LOOP}`), text("c", "Too late.")]);
    guard.close();
    expect(stop).toMatchObject({
      lane: "b.think",
      finding: { evidence: { channel: "reasoning" } },
    });
    expect(guard.texts.map((lane) => lane.text)).toEqual(["Fine.\n<thi", `<think>${LOOP}`]);
  });

  test("bounds the guards that it holds open, and frees them all", () => {
    const guards = [];
    const guard = new PassGuard(() => guards[guards.push(createStreamGuard()) - 1]);
    for (let lane = 0; lane < 1000; lane++) guard.push([text(String(lane), "a")]);
    expect(() => guards[0].push("a")).toThrow(expect.objectContaining({ code: "CLOSED" }));
    expect(guards[999].push("a").action).toBe("continue");
    guard.close();
    expect(() => guards[999].push("a")).toThrow(expect.objectContaining({ code: "CLOSED" }));
  });
});
