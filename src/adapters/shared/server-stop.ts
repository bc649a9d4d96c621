/** A stop or a halt that was made before the reply reached the adapter, as by loopbrake's proxy. */
import type { Mode } from "../../core/options.js";
import { type Finding, halts, isStreamFinding } from "../../core/verdict.js";
import { fields } from "../../json/read.js";
import type { Delta } from "../../protocols/protocol.js";
import type { LaneStop } from "../../reply/pass-guard.js";

/** The finding that ended a reply, in an event or a body. A reply that was rescued is whole. */
export function findingIn(sent: unknown): Finding | undefined {
  const { loopbrake, usageMetadata } = fields(sent);
  // `@google/genai` drops the fields that it does not know, but hands the usage on whole.
  const carried = loopbrake ?? fields(usageMetadata).loopbrake;
  if (carried === undefined || fields(carried).rescued || !fields(carried).evidence)
    return undefined;
  return halts(carried as Finding) ? (carried as Finding) : undefined;
}

/** For an SDK that has kept the finish reason and dropped the finding. It claims no more than that. */
export function findingOfReason(finishReason: unknown): Finding | undefined {
  if (finishReason !== "repetition") return undefined;
  const message = "The server ended the reply because it was repeating.";
  const finding = { action: "stop", rule: "finish-reason", message, feedback: message };
  return { ...finding, evidence: {}, enforced: true } as Finding;
}

/**
 * The stop that `sent` tells of, unless the adapter is only to observe. A finding names no lane, so
 * the longest on its channel is taken for the one that looped.
 */
export function stopByServer(
  sent: unknown,
  pass: { readonly texts: Delta[] },
  guarding: { readonly mode?: Mode } | undefined,
): LaneStop | undefined {
  const finding = findingIn(sent);
  if (!finding || guarding?.mode === "observe") return undefined;
  const channel = isStreamFinding(finding) ? finding.evidence.channel : "text";
  const [longest] = pass.texts
    .filter((lane) => lane.channel === channel)
    .sort((first, second) => second.text.length - first.text.length);
  return { finding, lane: longest?.lane ?? "0" };
}
