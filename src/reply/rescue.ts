/**
 * A model that loops while it reasons has usually done the work and cannot leave. A second request
 * that holds the reasoning, trimmed and closed, gets the answer. One that loops in its answer can
 * often finish it, if it goes on from the trimmed text under a penalty on what it has said.
 */

import { markFeedback } from "../conversation/feedback.js";
import { THINK_OPEN, withoutThinkTags } from "../conversation/think.js";
import { type Finding, isStreamFinding } from "../core/verdict.js";
import type { Delta, Protocol } from "../protocols/protocol.js";
import type { Rescue, RescueStyle } from "../protocols/rescue.js";
import type { EventGuard } from "./event-guard.js";
import { type PartialReply, partialReply, trimmedReply } from "./partial.js";
import type { LaneStop } from "./pass-guard.js";
import { isInlineLane } from "./think-tags.js";

/** Whether the stop came in reasoning, with no answer begun. */
export const isRescuable = (finding: Finding, answered: boolean): boolean =>
  isStreamFinding(finding) && finding.evidence.channel === "reasoning" && !answered;

/** The style that works where `style` was asked for: `ask`, if the server would not continue. */
export function styleOn({ notContinued }: Protocol, style: RescueStyle, model = ""): RescueStyle {
  // vLLM renders this model's messages with a library of its own, which always ends the turn.
  const isHarmony = style === "vllm" && /gpt-oss/i.test(model);
  return isHarmony || notContinued?.includes(style) ? "ask" : style;
}

/** `trimmed` has the loop cut away. `tagged` says that the reasoning came as text, tag or no tag. */
function rescueOf(
  style: RescueStyle,
  finding: Finding,
  trimmed: PartialReply,
  tagged = false,
): Rescue {
  const reasoning = withoutThinkTags(trimmed.reasoning);
  // A server takes an empty field to mean that the reasoning has yet to begin.
  const inline = tagged || reasoning === "" || trimmed.reasoning.startsWith(THINK_OPEN);
  return { style, reasoning, inline, feedback: markFeedback(finding.feedback) };
}

/** Only llama.cpp is known to go on with an answer, and to count its text toward a penalty. */
function carryingOn(
  { finding }: LaneStop,
  lanes: readonly Delta[],
  answer: string,
): Rescue | undefined {
  const inAnswer = isStreamFinding(finding) && finding.evidence.channel === "text";
  if (!inAnswer || finding.rule === "pass-budget") return undefined;
  // Reasoning that came in the text is part of `answer`.
  const { reasoning } = partialReply(lanes.filter(({ lane }) => lane.endsWith(".reasoning")));
  return { style: "llama.cpp", reasoning, inline: false, feedback: "", answer };
}

/**
 * For a second pass that the client gets as part of the first reply, if there can be one. With
 * `trim`, `kept` is what the client has of the lane that looped.
 */
export function rescueAfter(
  stop: LaneStop,
  pass: EventGuard,
  protocol: Protocol,
  style: RescueStyle,
  kept?: string,
): Rescue | undefined {
  const lanes = pass.textsBeside(stop);
  const hasOneChoice = lanes.length === pass.texts.length;
  if (!hasOneChoice || pass.called) return undefined;
  if (!isRescuable(stop.finding, pass.answered)) {
    return kept && style === "llama.cpp" && protocol.carryOn
      ? carryingOn(stop, lanes, kept)
      : undefined;
  }
  const rescue = rescueOf(style, stop.finding, trimmedReply(lanes, stop), isInlineLane(stop.lane));
  return protocol.continuation?.(rescue) && rescue;
}

/** For a second pass that replaces the first. An answer that had begun is given back to the model. */
export function retryAfter(finding: Finding, trimmed: PartialReply, style: RescueStyle): Rescue {
  const answer = trimmed.text.trim();
  if (isRescuable(finding, answer !== "")) return rescueOf(style, finding, trimmed);
  const again = rescueOf("ask", finding, trimmed);
  return { ...again, reasoning: answer || again.reasoning };
}
