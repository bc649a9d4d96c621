// What a guard keeps of an evicted child that had findings, in case it is asked for by its id again.

import { CAPS } from "../../core/agent-presets.js";
import { append } from "../util.js";
import type { RunState } from "./state.js";

export function takeRemnant(parent: RunState, id: string) {
  const remnant = parent.remnants.find((each) => each.id === id);
  if (remnant) parent.remnants = parent.remnants.filter((each) => each !== remnant);
  return remnant;
}

export function leaveRemnant(parent: RunState, id: string, child: RunState): void {
  if (child.findings.length === 0) return;
  takeRemnant(parent, id);
  const findings = child.findings.slice(-CAPS.remnantFindings);
  const findingsByRule = { ...child.findingsByRule };
  const remnant = { id, halt: child.turn.halt, findings, findingsByRule };
  parent.remnants = append(parent.remnants, remnant, CAPS.remnants);
}
