/**
 * A model that loops while it reasons has usually done the work and cannot leave. A second request
 * that holds the reasoning, trimmed and closed, gets the answer.
 */

import { markFeedback } from "../conversation/feedback.js";
import { THINK_OPEN, withoutThinkTags } from "../conversation/think.js";
import { type Finding, isStreamFinding } from "../core/verdict.js";
import type { Rescue, RescueStyle } from "../protocols/rescue.js";
import type { PartialReply } from "./partial.js";

/** Whether the stop came in reasoning, with no answer begun. */
export const isRescuable = (finding: Finding, { text }: PartialReply): boolean =>
  isStreamFinding(finding) && finding.evidence.channel === "reasoning" && text.trim() === "";

/** `trimmed` has the loop cut away. `tagged` says that the reasoning came as text, tag or no tag. */
export function rescueOf(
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
