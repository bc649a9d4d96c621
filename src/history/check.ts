import { createAgentGuard } from "../agent/guard.js";
import type { Options } from "../core/options.js";
import { type Finding, isStreamFinding, stronger } from "../core/verdict.js";
import type { HistoryEntry } from "../protocols/history.js";
import { Replay } from "./replay.js";

export interface HistoryCheck {
  /** What was read: everything after the last real user message. */
  turn: HistoryEntry[];
  /** From the latest round only. Each earlier round was the latest of an earlier request. */
  findings: Finding[];
  /** What halted the run, in whichever round. */
  halt?: Finding;
  /** What to tell the model about the tool results that end the history. */
  advice?: Finding;
}

const isModels = (entry?: HistoryEntry): boolean =>
  entry?.kind === "text" || entry?.kind === "call";

/** A block says that the call was not run, but the client ran it before the proxy saw it. */
function inHindsight(finding: Finding): Finding {
  if (finding.action !== "block" || finding.rule !== "repeated-call") return finding;
  const tool = JSON.stringify(finding.evidence.steps.at(-1)?.tool);
  const message = `A ${tool} call was repeated past its limit (${finding.evidence.blocked} so far).`;
  const feedback = `${message} Do something else: more rounds of repeats will end the run.`;
  return { ...finding, message, feedback };
}

/** Applies the agent rules to a request's history, with a guard that lives for this call alone. */
export async function checkHistory(
  history: HistoryEntry[],
  options: Options,
): Promise<HistoryCheck> {
  const turn = history.slice(history.findLastIndex(({ kind }) => kind === "user") + 1);
  const latest = turn.findLastIndex((entry, at) => isModels(entry) && !isModels(turn[at - 1]));
  const findings: Finding[] = [];
  if (latest === -1) return { turn, findings };

  let inLatestRound = false;
  const agent = await createAgentGuard({
    ...options,
    mode: "enforce",
    onFinding(finding) {
      // A finding on a pass's text was reported when that text came through.
      if (inLatestRound && !isStreamFinding(finding)) findings.push(inHindsight(finding));
    },
  });
  const replay = new Replay(agent);
  try {
    for (const [at, entry] of turn.entries()) {
      inLatestRound = at >= latest;
      replay.push(entry);
      if (agent.halted) break;
    }
  } finally {
    replay.endPass();
  }
  const advice =
    turn.at(-1)?.kind === "result"
      ? findings.reduce<Finding | undefined>(stronger, undefined)
      : undefined;
  return { turn, findings, halt: agent.halted, advice };
}
