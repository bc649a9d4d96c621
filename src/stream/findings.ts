import type { Settings } from "../core/options.js";
import type { StreamFinding } from "../core/verdict.js";
import type { Sighting } from "../kernel/instance.js";

function toFinding(sighting: Sighting, { channel, redact, mode }: Settings): StreamFinding {
  const { rule, stop, start, offset, sample, setting, limit, details } = sighting;
  const fields: Record<string, number> = { start, span: offset - start, limit, ...details };
  const fill = (words: string) => words.replace(/\{(\w+)\}/g, (_, name) => `${fields[name]}`);
  const subject = channel === "tool-input" ? "tool input" : channel;
  const raised = limit === setting.value ? "" : `, raised to ${limit}`;
  const yours = stop ? "Your output was stopped because it has" : "Your output has";
  return {
    rule,
    action: stop ? "stop" : "warn",
    enforced: mode === "enforce",
    message: `The ${subject} ${fill(sighting.says)} (${setting.name} is ${setting.value}${raised}).`,
    feedback: `${yours} ${fill(sighting.tells)}. ${sighting.advice}`,
    evidence: { channel, start, offset, ...(redact ? {} : { sample }), setting, limit, ...details },
  } as StreamFinding;
}

/**
 * Puts what the kernel saw in one stream into words, in order and up to the first stop. Within a
 * tile the rules take turns, so one may have read past another's stop.
 */
export function toFindings(sightings: Sighting[], settings: Settings): StreamFinding[] {
  const inOrder = sightings.toSorted((first, second) => first.offset - second.offset);
  const end = inOrder.findIndex(({ stop }) => stop) + 1 || inOrder.length;
  return inOrder.slice(0, end).map((sighting) => toFinding(sighting, settings));
}
