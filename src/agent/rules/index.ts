import { categoryStreak } from "./category-streak.js";
import { errorCluster } from "./error-cluster.js";
import { identicalCall } from "./identical-call.js";
import { noEffect } from "./no-effect.js";
import { repeatedCall } from "./repeated-call.js";
import { revert } from "./revert.js";
import { stagnation } from "./stagnation.js";

/** The rules that judge calls. Of two findings that are as strong, the earlier wins. */
export const RULES = {
  "identical-call": identicalCall,
  "repeated-call": repeatedCall,
  "category-streak": categoryStreak,
  "error-cluster": errorCluster,
  revert,
  "no-effect": noEffect,
  stagnation,
};

export type CallRule = keyof typeof RULES;

/** A rule that is absent is in its initial state. */
export type RuleStates = { [Name in CallRule]?: (typeof RULES)[Name]["initial"] };

export const RULE_NAMES = /* @__PURE__ */ Object.keys(RULES) as CallRule[];
