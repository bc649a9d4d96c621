import type { Settings } from "../core/options.js";
import type { StreamFinding } from "../core/verdict.js";
import type { Sighting } from "../kernel/instance.js";
import type { Slot } from "../kernel/slot.js";

const SAMPLE_BYTES = 96;

const decoder = /* @__PURE__ */ new TextDecoder();

const MOVE_ON = "Do not go over it again. Continue from what you have established, or conclude.";

/** The start of a late copy of a cycle, or else the bytes just before the finding. */
function sample(slot: Slot, sighting: Sighting): string {
  const { start, offset } = sighting;
  const period = sighting.rule === "period" ? sighting.period : 1;
  const length = Math.min(SAMPLE_BYTES, offset - start);
  const from = offset - length - ((offset - length - start) % period);
  // The cut may fall inside a character at either end.
  return decoder.decode(slot.read(from, length)).replace(/^\uFFFD+|\uFFFD+$/g, "");
}

/** Puts what the kernel saw into words. Each rule claims only what it can know. */
export function toFinding(sighting: Sighting, slot: Slot, settings: Settings): StreamFinding {
  const { channel, redact, mode } = settings;
  const { start, offset, stop } = sighting;
  const stretch = { channel, start, offset, ...(redact ? {} : { sample: sample(slot, sighting) }) };
  const common = { action: stop ? "stop" : "warn", enforced: mode === "enforce" } as const;
  const subject = `The ${channel === "tool-input" ? "tool input" : channel}`;
  const yours = stop ? "Your output was stopped because it" : "Your output has";

  switch (sighting.rule) {
    case "period": {
      const { rule, period } = sighting;
      const copies = Math.floor((offset - start) / period);
      return {
        rule,
        ...common,
        message: `${subject} repeats a ${period}-byte block ${copies} times from byte ${start}.`,
        feedback: `${yours} repeated one passage ${copies} times in a row. ${MOVE_ON}`,
        evidence: { ...stretch, period, copies },
      };
    }
    case "drift": {
      const { rule, period, copies } = sighting;
      return {
        rule,
        ...common,
        message: `${subject} has little that is new in the ${offset - start} bytes from byte ${start}.`,
        feedback: `${yours} reused earlier wording at length, with little that is new. ${MOVE_ON}`,
        evidence: period ? { ...stretch, period, copies } : stretch,
      };
    }
    case "duplicate-lines": {
      const { rule, lines, duplicates } = sighting;
      return {
        rule,
        ...common,
        message: `${subject} has ${duplicates} duplicates among its ${lines} long lines.`,
        feedback: `${duplicates} of your ${lines} long lines repeat earlier ones. ${MOVE_ON}`,
        evidence: { ...stretch, lines, duplicates },
      };
    }
    case "pass-budget": {
      const limitBytes = offset - 1;
      return {
        rule: sighting.rule,
        ...common,
        message: `${subject} is over budget: more than ${limitBytes} bytes in one pass.`,
        feedback: "Your output went over budget. Commit to your leading option and act on it.",
        evidence: { ...stretch, limitBytes },
      };
    }
  }
}
