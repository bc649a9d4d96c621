import { type AgentGuard, createAgentGuard } from "../agent/guard.js";
import type { HistoryEntry } from "../conversation/history.js";
import type { Options } from "../core/options.js";
import { type Finding, isStreamFinding, stronger } from "../core/verdict.js";
import type { PlacedAdvice } from "../protocols/model-request.js";
import { Replay } from "./replay.js";

export interface HistoryCheck {
  /** Everything after the last message from a person. */
  turn: HistoryEntry[];
  /** From the latest round only. Each earlier round was the latest of an earlier request. */
  findings: Finding[];
  /** What halted the run, in whichever round. */
  halt?: Finding;
  /** For each round with a finding. It depends only on what came before, so it never changes. */
  advice: PlacedAdvice[];
}

/** A finding, and the entry that earned it. */
interface Earned {
  finding: Finding;
  entry: HistoryEntry;
}

const isModels = (entry?: HistoryEntry): boolean =>
  entry?.kind === "text" || entry?.kind === "call";

/** Each pass with what answers it, and each person's message, by the index at which it starts. */
export function exchanges(history: HistoryEntry[]): [start: number, entries: HistoryEntry[]][] {
  const begins = (at: number) =>
    history[at]?.kind === "user" || (isModels(history[at]) && !isModels(history[at - 1]));
  const starts = [...history.keys()].filter(begins);
  return starts.map((start, nth) => [start, history.slice(start, starts[nth + 1])]);
}

/** A block says that the call was not run, but a history shows it only once it has been. */
export function inHindsight(finding: Finding): Finding {
  if (finding.action !== "block" || finding.rule !== "repeated-call") return finding;
  const tool = JSON.stringify(finding.evidence.steps.at(-1)?.tool);
  const message = `A ${tool} call was repeated past its limit (${finding.evidence.blocked} so far).`;
  const feedback = `${message} Do something else: more rounds of repeats will end the run.`;
  return { ...finding, message, feedback };
}

/**
 * The strongest finding goes with the result that earned it, or else with the round's last. After a
 * reply, it goes with the note that told the model to go on.
 */
function adviceOn(entries: HistoryEntry[], start: number, earned: Earned[]): PlacedAdvice[] {
  if (earned.length === 0) return [];
  const finding = earned.map((each) => each.finding).reduce(stronger);
  const earner = earned.find((each) => each.finding === finding)?.entry;
  const answers = entries.filter(({ kind }) => kind === "result");
  const isOwn = (entry: HistoryEntry) =>
    entry === earner ||
    (entry.kind === "result" && earner?.kind === "call" && entry.id && entry.id === earner.id);
  const place =
    answers.find(isOwn) ?? answers.at(-1) ?? entries.find(({ kind }) => kind === "note");
  return place ? [{ at: start + entries.indexOf(place), text: finding.feedback }] : [];
}

/**
 * Earlier turns are replayed too: a guard remembers what they showed, and advice that an upstream
 * has once seen must not change. `heard` is where the agent guard puts its findings.
 */
function replayAll(agent: AgentGuard, history: HistoryEntry[], heard: Finding[]): HistoryCheck {
  const replay = new Replay(agent);
  const turnStart = history.findLastIndex(({ kind }) => kind === "user") + 1;
  const advice: PlacedAdvice[] = [];
  let earned: Earned[] = [];
  try {
    for (const [start, entries] of exchanges(history)) {
      const ran = entries.some(({ kind }) => kind === "result");
      // What the stream rules count is forgotten at the end of a turn.
      replay.guardText = start >= turnStart;
      earned = entries.flatMap((entry) => {
        replay.push(entry);
        // A finding on a pass's text was reported when that text came through.
        const found = heard.splice(0).filter((finding) => !isStreamFinding(finding));
        return found.map((finding) => ({ finding: ran ? inHindsight(finding) : finding, entry }));
      });
      advice.push(...adviceOn(entries, start, earned));
    }
  } finally {
    replay.endPass();
  }
  const findings = earned.map(({ finding }) => finding);
  return { turn: history.slice(turnStart), findings, halt: agent.halted, advice };
}

/**
 * A guard that has seen a history, and goes on from there. The check is as if enforced whatever the
 * mode, and `onFinding` hears only of what comes after.
 */
export async function guardAfter(
  history: HistoryEntry[],
  options: Options,
): Promise<{ agent: AgentGuard; check: HistoryCheck }> {
  const heard: Finding[] = [];
  let hear: Options["onFinding"] = (finding) => heard.push(finding);
  const onFinding = (finding: Finding) => hear?.(finding);
  const agent = await createAgentGuard({ ...options, mode: "enforce", onFinding });
  const check = replayAll(agent, history, heard);
  agent.mode = options.mode ?? "enforce";
  hear = options.onFinding;
  return { agent, check };
}

export async function checkHistory(
  history: HistoryEntry[],
  options: Options,
): Promise<HistoryCheck> {
  // A conversation's first request is spared a guard.
  if (!history.some(isModels)) return { turn: [], findings: [], advice: [] };
  return (await guardAfter(history, options)).check;
}
