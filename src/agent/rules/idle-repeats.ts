// Attempts that made earlier calls and added nothing. They are counted in any order, so a cycle
// that is reshuffled or interrupted is seen too.

import type { StepRef } from "../../core/agent-evidence.js";
import { CAPS } from "../../core/agent-presets.js";
import { isIdle, isProgress } from "../progress/gain.js";
import { isOnScreen } from "../read/call.js";
import { append, plural } from "../util.js";
import type { Attempt } from "./attempt.js";
import type { Context, Rule, Signal } from "./rule.js";

type Repeat = {
  ref: StepRef;
  /** The attempts since, counting itself. */
  age: number;
  /** Whether it may have done something that its output does not show. */
  acted: boolean;
};

type Repeats = {
  /** Among the recent attempts. */
  repeats: Repeat[];
  /** The attempts in a row that went over old ground, checks included. Absent from version 1. */
  retraced?: StepRef[];
};

type Judged = [Repeats, Signal<"repeated-call">?];

function signalOf(
  steps: StepRef[],
  { limits }: Context<"repeated-call">,
  sample?: string,
): Signal<"repeated-call"> | undefined {
  const ladder = { warn: "warnRepeats", replan: "replanRepeats", ask: "askRepeats" } as const;
  const rung = limits.climb(steps.length, ladder);
  return (
    rung && {
      rule: "repeated-call",
      ...rung,
      steps: steps.slice(-CAPS.evidenceSteps),
      sample,
      observed: `${plural(steps.length, "recent call")} repeated an earlier one and brought nothing new.`,
      details: {},
    }
  );
}

const aged = (repeats: Repeat[], { limits }: Context<"repeated-call">): Repeat[] =>
  repeats
    .filter(({ age }) => age < limits.settings.recentCalls)
    .map((repeat) => ({ ...repeat, age: repeat.age + 1 }));

function countRepeats(last: Repeats, attempt: Attempt, context: Context<"repeated-call">): Judged {
  const { gain, category, ref, steps } = attempt;
  const failed = steps.some((step) => step.error);
  const newArgs = steps.some((step) => step.newArgs);
  // The same button clicked three times looks idle, until the screen shows what it did.
  const vindicated = isProgress(gain) && !failed;
  const repeats = aged(last.repeats, context).filter(({ acted }) => !(acted && vindicated));
  const retraces = steps.every((step) => step.retraced);
  const movedOn = (isProgress(gain) && !retraces) || (newArgs && category !== "plan");
  let retraced = movedOn ? [] : (last.retraced ?? []);
  if (context.pace || newArgs) return [{ repeats, retraced }];

  if (retraces) retraced = append(retraced, ref, context.limits.settings.recentCalls);
  const mayHaveWorked = !failed || steps.every(({ call }) => isOnScreen(call));
  const acted = mayHaveWorked && category !== "exploration" && category !== "plan";
  if (isIdle(gain)) repeats.push({ ref, age: 1, acted });
  const recent = isIdle(gain) ? repeats.map((repeat) => repeat.ref) : [];
  const longest = retraces && retraced.length > recent.length ? retraced : recent;
  return [{ repeats, retraced }, signalOf(longest, context, attempt.sample)];
}

function countBlocked(last: Repeats, ref: StepRef, context: Context<"repeated-call">): Judged {
  const repeats = [...aged(last.repeats, context), { ref, age: 1, acted: false }];
  const steps = repeats.map((repeat) => repeat.ref);
  return [{ repeats, retraced: last.retraced }, signalOf(steps, context)];
}

export const idleRepeats: Rule<"repeated-call", Repeats> = {
  name: "repeated-call",
  initial: { repeats: [] },
  next: countRepeats,
  blocked: countBlocked,
};
