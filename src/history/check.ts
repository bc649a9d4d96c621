import { createAgentGuard } from "../agent/guard.js";
import type { Options } from "../core/options.js";
import { type Finding, isStreamFinding, stronger } from "../core/verdict.js";
import type { HistoryEntry } from "../protocols/history.js";
import type { Advice } from "../protocols/model-request.js";
import { Replay } from "./replay.js";

export interface HistoryCheck {
  /** Everything after the last message from a person. */
  turn: HistoryEntry[];
  /** From the latest round only. Each earlier round was the latest of an earlier request. */
  findings: Finding[];
  /** What halted the run, in whichever round. */
  halt?: Finding;
  /** For each round with a finding. It depends only on what came before, so it never changes. */
  advice: Advice[];
}

/** A finding, and the entry that earned it. */
interface Earned {
  finding: Finding;
  entry: HistoryEntry;
}

const isModels = (entry?: HistoryEntry): boolean =>
  entry?.kind === "text" || entry?.kind === "call";

/** Where each pass and each person's message begins. A pass is followed by what answers it. */
function starts(history: HistoryEntry[]): number[] {
  const begins = (at: number) =>
    history[at]?.kind === "user" || (isModels(history[at]) && !isModels(history[at - 1]));
  return [...history.keys()].filter(begins);
}

/** A block says that the call was not run, but the client ran it before the proxy saw it. */
function inHindsight(finding: Finding): Finding {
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
function adviceOn(entries: HistoryEntry[], start: number, earned: Earned[]): Advice[] {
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
 * Takes a history through a guard that lives for this call alone. Earlier turns are replayed too:
 * a guard remembers what they showed, and advice that an upstream has once seen must not change.
 */
export async function checkHistory(
  history: HistoryEntry[],
  options: Options,
): Promise<HistoryCheck> {
  const heard: Finding[] = [];
  const onFinding = (finding: Finding) => {
    // A finding on a pass's text was reported when that text came through.
    if (!isStreamFinding(finding)) heard.push(finding);
  };
  const agent = await createAgentGuard({ ...options, mode: "enforce", onFinding });
  const replay = new Replay(agent);
  const turnStart = history.findLastIndex(({ kind }) => kind === "user") + 1;
  const all = starts(history);
  const advice: Advice[] = [];
  let earned: Earned[] = [];
  try {
    for (const [nth, start] of all.entries()) {
      const entries = history.slice(start, all[nth + 1]);
      const ran = entries.some(({ kind }) => kind === "result");
      // What the stream rules count is forgotten at the end of a turn.
      replay.guardText = start >= turnStart;
      earned = entries.flatMap((entry) => {
        replay.push(entry);
        return heard
          .splice(0)
          .map((found) => ({ finding: ran ? inHindsight(found) : found, entry }));
      });
      advice.push(...adviceOn(entries, start, earned));
    }
  } finally {
    replay.endPass();
  }
  const findings = earned.map(({ finding }) => finding);
  return { turn: history.slice(turnStart), findings, halt: agent.halted, advice };
}
