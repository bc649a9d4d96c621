/**
 * What to set so that a stopped run gets through. A finding names the setting that it met, but
 * raising that one only hands the run to the next rule. So the run is played again and again, each
 * time with the setting in its way raised, until nothing is. This needs no knowledge of the rules.
 */
import type { Options } from "../core/options.js";
import { type Finding, halts, isStreamFinding } from "../core/verdict.js";
import { type Recording, RunScan } from "./run.js";
import { assign, assignment, isValid } from "./settings.js";

/** A setting that is still in the way at this value is not what decides. */
const MAX_LIMIT = 2 ** 32;

/** Past this, a count of steps goes straight to the run's length, since each doubling is a replay. */
const MAX_DOUBLED_STEPS = 256;

/** A run has not got through if one of its calls is kept from running. */
const isObstacle = (finding: Finding): boolean => halts(finding) || finding.action === "block";

async function firstObstacle({ run, entries }: Recording, options: Options) {
  const scan = await RunScan.start(run, options);
  for (const entry of entries) {
    scan.push(entry);
    if (scan.findings.some(isObstacle)) break;
  }
  return scan.end().findings.find(isObstacle);
}

/** With its channel, since one number for all channels might lower another's. */
function pathOf(finding: Finding): string {
  const { name } = finding.evidence.setting;
  return isStreamFinding(finding) ? `${name}.${finding.evidence.channel}` : name;
}

const powerOfTwoAbove = (value: number): number => 2 ** Math.floor(Math.log2(value) + 1);

function nextLimit(obstacle: Finding, { entries }: Recording): number {
  const met = Math.max(obstacle.evidence.setting.value, obstacle.evidence.limit);
  if (isStreamFinding(obstacle) || met < MAX_DOUBLED_STEPS) return powerOfTwoAbove(met);
  return powerOfTwoAbove(Math.max(met, entries.filter(({ kind }) => kind === "call").length));
}

/** The values of `--set` to add to `options`. Each is a power of two, or turns a rule off. */
export async function passesWith(recording: Recording, options: Options) {
  const assignments = new Map<string, string>();
  const applied = (...more: string[]) => [...assignments.values(), ...more].reduce(assign, options);
  for (;;) {
    const obstacle = await firstObstacle(recording, applied());
    if (!obstacle) return [...assignments.values()];
    const { rule } = obstacle;
    if (assignments.has(rule)) return undefined;
    const path = pathOf(obstacle);
    const limit = nextLimit(obstacle, recording);
    const raised = assignment(path, limit);
    if (limit <= MAX_LIMIT && raised !== assignments.get(path) && isValid(applied(raised))) {
      assignments.set(path, raised);
      continue;
    }
    for (const each of assignments.keys())
      if (each.startsWith(`${rule}.`)) assignments.delete(each);
    assignments.set(rule, `${rule}=off`);
  }
}
