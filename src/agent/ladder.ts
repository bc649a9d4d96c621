import type { Action } from "../core/verdict.js";

/** What the model is told to do at each rung, after what was observed. */
export const ADVICE: Record<Action, string> = {
  warn: "If this is not bringing you closer to the goal, try something different.",
  block: "Use the results you already have, or make a different call.",
  replan:
    "This approach has not worked. Say what you have learnt, and revise your plan before the next call.",
  ask: "Make no more calls. Tell the user what you tried and what is in the way, and ask how to go on.",
  stop: "The run is stopped. Make no more calls. Report what is done and what is not.",
};
