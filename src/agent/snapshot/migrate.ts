// Brings the state of a version 1 snapshot up to date. Fields that it lacks get their starting
// values when the guard is made, so only what changed its form is dealt with here.

import { AGENT_PRESETS } from "../../core/agent-presets.js";
import type { Setting } from "../../core/limits.js";
import { type Finding, isStreamFinding, type StreamFinding } from "../../core/verdict.js";
import { Generation } from "../progress/memory.js";
import type { Saved } from "../run/state.js";

type SavedRule = Record<string, unknown>;

export interface SavedV1 extends Pick<Saved, "run"> {
  /** Each generation as its hashes and their values in turn. */
  memory: [older: number[], newer: number[]];
  children: [id: string, child: SavedV1][];
}

function savedGeneration(pairs: number[]): string {
  const generation = new Generation();
  for (let at = 0; at < pairs.length; at += 2)
    generation.set(pairs[at] as number, pairs[at + 1] as number);
  return generation.save();
}

/** A setting's name begins with its action, but a stop may be an "ask" that came a second time. */
function settingName({ rule, action, message }: Finding): string | undefined {
  const settings = Object.keys(AGENT_PRESETS.strict.limits[rule as "stagnation"]);
  const ofRepeats = rule === "repeated-call" && message.endsWith("nothing new.");
  const names = ofRepeats ? settings.filter((name) => name.endsWith("Repeats")) : settings;
  const first = (prefix: string) => names.find((name) => name.startsWith(prefix));
  return first(action) ?? first("ask") ?? first("max");
}

/** Version 1 raised no limit, so a finding's limit is its setting's value. */
const agentSetting = (finding: Finding): Setting => ({
  name: `${finding.rule}.${settingName(finding)}`,
  value: finding.evidence.limit,
});

/**
 * Version 1 did not record which of a rule's settings a stream had met. Where there are several,
 * the rule's name stands alone, with the measure at which it spoke.
 */
function streamSetting({ rule, evidence }: StreamFinding): Setting {
  if (rule === "pass-budget") return { name: `${rule}.maxBytes`, value: evidence.limitBytes };
  if (rule === "duplicate-lines")
    return { name: rule, value: Math.floor((100 * evidence.duplicates) / evidence.lines) };
  return { name: rule, value: evidence.offset - evidence.start };
}

function withSetting(finding: Finding): Finding {
  const setting = isStreamFinding(finding) ? streamSetting(finding) : agentSetting(finding);
  const evidence = { ...finding.evidence, setting, limit: setting.value };
  return { ...finding, evidence } as Finding;
}

export function fromVersion1({ run, memory: [older, newer], children }: SavedV1): Saved {
  const { turn, findings } = run;
  const halt = turn.halt && withSetting(turn.halt);
  return {
    run: { ...run, turn: { ...turn, halt }, findings: findings.map(withSetting) },
    memory: [savedGeneration(older), savedGeneration(newer)],
    children: children.map(([id, child]) => [id, fromVersion1(child)]),
  };
}

/** Version 2 kept the window and the idle repeats as one rule's state. */
export function fromVersion2({ run, memory, children }: Saved): Saved {
  const { "repeated-call": both, ...rules } = run.turn.rules as Record<string, SavedRule>;
  if (both) {
    const { window, matches, repeats, retraced = [] } = both;
    const inRow = (retraced as unknown[]).length;
    rules["call-window"] = { window, matches };
    rules["idle-repeats"] = { repeats, inRow, retraced };
  }
  return {
    run: { ...run, migratedAt: run.attempts, turn: { ...run.turn, rules } },
    memory,
    children: children.map(([id, child]) => [id, fromVersion2(child)]),
  };
}
