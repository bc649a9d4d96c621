/** What a client is told when a guard ends its reply, at a stop or at a halt. */

import { markFeedback } from "../conversation/feedback.js";
import { THINK_ENDING } from "../conversation/think.js";
import type { Finding } from "../core/verdict.js";
import type { Json } from "../json/read.js";
import { contentTypeOf, formatEnding } from "../protocols/framing.js";
import type { RequestSummary } from "../protocols/model-request.js";
import type { Finish, Protocol, Reply } from "../protocols/protocol.js";
import type { LaneStop } from "./pass-guard.js";
import { isInlineLane } from "./think-tags.js";

export const FINISH_REASONS = ["repetition", "length", "content_filter", "stop"] as const;

/** With neither field, the reply ends as one that was cut off. */
export interface EndingStyle {
  /** Replaces `"repetition"`, for a client that knows only the standard reasons. */
  finishReason?: string;
  /** Ends the reply with this text and an ordinary finish, for a client that retries any other. */
  notice?: string;
}

/** The finish reason for a stop, as vLLM words it. A budget is no accusation of repeating. */
export function finishReason(finding: Finding, reason = "repetition"): string {
  return finding.rule.endsWith("-budget") ? "length" : reason;
}

const finishOf = (finding: Finding, ending: EndingStyle, lane?: string): Finish => ({
  finding,
  lane,
  reason: finishReason(finding, ending.finishReason),
  ordinary: ending.notice !== undefined,
});

/**
 * The events that end a stopped reply. The client keeps the text of `unsent`, the events that were
 * held back and the one that met the rule, but none of their tool calls.
 */
export function stopEvents(
  reply: Reply,
  { finding, lane }: LaneStop,
  unsent: readonly unknown[] = [],
  ending: EndingStyle = {},
): Json[] {
  const { notice } = ending;
  const gap = isInlineLane(lane) ? THINK_ENDING : "\n\n";
  return [
    ...reply.salvage(unsent),
    ...(notice === undefined ? [] : reply.say(gap + notice, lane)),
    ...reply.end(finishOf(finding, ending, lane)),
  ];
}

/** An answer in the model's place. It has no tool call, which is what ends an agent's loop. */
export function haltReply(
  protocol: Protocol,
  { model = "", streaming, framing }: RequestSummary,
  id: string,
  finding: Finding,
  ending: EndingStyle = {},
): { contentType: string; body: string } {
  const opening = protocol.opening(id, model, ending.notice ?? markFeedback(finding.message));
  const reply = protocol.createReply();
  for (const event of opening) reply.add(event);
  const events = [...opening, ...reply.end(finishOf(finding, ending))];
  return streaming
    ? { contentType: contentTypeOf(framing), body: formatEnding(framing, events) }
    : { contentType: "application/json", body: JSON.stringify(reply.assemble()) };
}
