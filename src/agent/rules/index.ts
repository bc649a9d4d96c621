import { callWindow } from "./call-window.js";
import { categoryStreak } from "./category-streak.js";
import { errorCluster } from "./error-cluster.js";
import { identicalCall, identicalInRound } from "./identical-call.js";
import { idleRepeats } from "./idle-repeats.js";
import { noEffect } from "./no-effect.js";
import { revert } from "./revert.js";
import { stagnation } from "./stagnation.js";

/** The rules that judge calls. Of two findings that are as strong, the earlier wins. */
export const RULES = {
  "identical-in-round": identicalInRound,
  "identical-call": identicalCall,
  "idle-repeats": idleRepeats,
  "call-window": callWindow,
  "category-streak": categoryStreak,
  "error-cluster": errorCluster,
  revert,
  "no-effect": noEffect,
  stagnation,
};

/** A rule that is absent is in its initial state. */
export type RuleStates = { [Key in keyof typeof RULES]?: (typeof RULES)[Key]["initial"] };

export const RULE_NAMES = [...new Set(Object.values(RULES).map(({ name }) => name))];
