import { expect, test, vi } from "vitest";
import { LoopbrakeError } from "../../src/core/errors.js";

test("an error from another copy of the package is a LoopbrakeError, and nothing else is", async () => {
  vi.resetModules();
  const { LoopbrakeError: Copy } = await import("../../src/core/errors.js");
  expect(Copy).not.toBe(LoopbrakeError);
  expect(new Copy("CLOSED", "closed")).toBeInstanceOf(LoopbrakeError);
  const lookalike = Object.assign(new Error("closed"), { name: "LoopbrakeError" });
  for (const other of [lookalike, null, undefined, "LoopbrakeError"]) {
    expect(other instanceof LoopbrakeError).toBe(false);
  }
});

test("a subclass of LoopbrakeError holds only its own errors", () => {
  class Own extends LoopbrakeError {}
  expect(new Own("CLOSED", "closed")).toBeInstanceOf(LoopbrakeError);
  expect(new Own("CLOSED", "closed")).toBeInstanceOf(Own);
  expect(new LoopbrakeError("CLOSED", "closed")).not.toBeInstanceOf(Own);
});
