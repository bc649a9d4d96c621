import type { RunInfo } from "../transcripts/format.js";
import { family, type RunResult } from "./result.js";

export interface Relative {
  info: RunInfo;
  result: RunResult;
}

/** Puts each sub-agent's run under its parent's, and returns the runs that have none here. */
export function nest(relatives: Relative[]): RunResult[] {
  const byKey = new Map<string | undefined, RunResult>();
  const byChildKey = new Map<string | undefined, RunResult>();
  for (const { info, result } of relatives) {
    if (info.key !== undefined && !byKey.has(info.key)) byKey.set(info.key, result);
    for (const key of info.childKeys ?? []) byChildKey.set(key, result);
  }
  const roots: RunResult[] = [];
  for (const { info, result } of relatives) {
    const parent = byKey.get(info.parentKey) ?? byChildKey.get(info.key);
    // Two files may each name the other as a child.
    if (parent && !family(result).includes(parent)) {
      result.subagent = true;
      parent.children.push(result);
    } else roots.push(result);
  }
  return roots;
}
