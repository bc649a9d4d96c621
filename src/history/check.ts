import { createAgentGuard } from "../agent/guard.js";
import type { Options } from "../core/options.js";
import { type Finding, isStreamFinding, stronger } from "../core/verdict.js";
import type { HistoryEntry } from "../protocols/history.js";
import type { Advice } from "../protocols/model-request.js";
import { Replay } from "./replay.js";

export interface HistoryCheck {
  /** What was read: everything after the last real user message. */
  turn: HistoryEntry[];
  /** From the latest round only. Each earlier round was the latest of an earlier request. */
  findings: Finding[];
  /** What halted the run, in whichever round. */
  halt?: Finding;
  /** For each round with a finding. It depends only on what came before, so it never changes. */
  advice: Advice[];
}

/** The entries from `start` up to `end`. */
interface Span {
  start: number;
  end: number;
}

/** A finding, and the index of the entry that earned it. */
interface Earned {
  finding: Finding;
  at: number;
}

const isModels = (entry?: HistoryEntry): boolean =>
  entry?.kind === "text" || entry?.kind === "call";

function split({ start, end }: Span, begins: (at: number) => boolean): Span[] {
  const starts: number[] = [];
  for (let at = start; at < end; at++) if (begins(at)) starts.push(at);
  return starts.map((first, index) => ({ start: first, end: starts[index + 1] ?? end }));
}

/** A block says that the call was not run, but the client ran it before the proxy saw it. */
function inHindsight(finding: Finding): Finding {
  if (finding.action !== "block" || finding.rule !== "repeated-call") return finding;
  const tool = JSON.stringify(finding.evidence.steps.at(-1)?.tool);
  const message = `A ${tool} call was repeated past its limit (${finding.evidence.blocked} so far).`;
  const feedback = `${message} Do something else: more rounds of repeats will end the run.`;
  return { ...finding, message, feedback };
}

/** A round's strongest finding goes with the result that earned it, or else with its last. */
function adviceOn(history: HistoryEntry[], round: Span, earned: Earned[]): Advice[] {
  if (earned.length === 0) return [];
  const finding = earned.map((each) => each.finding).reduce(stronger);
  const earner = history[earned.find((each) => each.finding === finding)?.at ?? -1];
  const entries = history.slice(round.start, round.end);
  const results = entries.filter((entry) => entry.kind === "result");
  const answers = ({ id }: { id?: string }) => earner?.kind === "call" && id && id === earner.id;
  const result = results.find((each) => each === earner || answers(each)) ?? results.at(-1);
  return result ? [{ at: round.start + entries.indexOf(result), text: finding.feedback }] : [];
}

/** Takes a turn through a guard that lives for this call alone. */
async function checkTurn(history: HistoryEntry[], turn: Span, options: Options) {
  const rounds = split(turn, (at) => isModels(history[at]) && !isModels(history[at - 1]));
  const check: Omit<HistoryCheck, "turn"> = { findings: [], advice: [] };
  if (rounds.length === 0) return check;

  const earned: Earned[] = [];
  let at = turn.start;
  const agent = await createAgentGuard({
    ...options,
    mode: "enforce",
    onFinding(finding) {
      // A finding on a pass's text was reported when that text came through.
      if (!isStreamFinding(finding)) earned.push({ finding: inHindsight(finding), at });
    },
  });
  const replay = new Replay(agent);
  try {
    for (const round of rounds) {
      earned.length = 0;
      for (; at < round.end && !agent.halted; at++) replay.push(history[at] as HistoryEntry);
      check.advice.push(...adviceOn(history, round, earned));
    }
  } finally {
    replay.endPass();
  }
  return { ...check, findings: earned.map(({ finding }) => finding), halt: agent.halted };
}

/**
 * Applies the agent rules to a request's last turn. With `allTurns` the advice covers the earlier
 * ones too, since a message that the upstream has once seen must not change.
 */
export async function checkHistory(
  history: HistoryEntry[],
  options: Options,
  { allTurns = false } = {},
): Promise<HistoryCheck> {
  const whole = { start: 0, end: history.length };
  const turns = split(whole, (at) => at === 0 || history[at]?.kind === "user");
  const last = turns.pop() ?? whole;
  const earlier: Advice[][] = [];
  for (const turn of allTurns ? turns : []) {
    earlier.push((await checkTurn(history, turn, options)).advice);
  }
  const check = await checkTurn(history, last, options);
  const turn = history.slice(last.start).filter(({ kind }) => kind !== "user");
  return { ...check, turn, advice: [...earlier, check.advice].flat() };
}
