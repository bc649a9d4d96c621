// Bytes generated across passes with nothing to show for them. It recognises nothing, so it also
// ends a turn made of short passes that are each harmless.

import { plural } from "../util.js";
import type { RuleTally } from "./rule.js";

/** It counts the budget and not the bytes, so that the finding does not depend on chunking. */
export const overBudget = (maxBytes: number, passes: number): RuleTally<"turn-budget"> => ({
  count: maxBytes,
  ladder: { stop: "maxBytes" },
  steps: [],
  observed: () =>
    `This turn is over budget: ${plural(maxBytes, "byte")} generated with nothing written.`,
  advice: "Commit to your leading option, and say what is left undone.",
  details: { passes },
});
