// One call recurring in a window of recent attempts, or a cycle of attempts too long for the
// window to hold it that often. This is the only rule that can refuse a call before it runs.

import type { StepRef } from "../../core/agent-evidence.js";
import { type AgentRules, CAPS } from "../../core/agent-presets.js";
import type { Attempt } from "../attempt.js";
import { isIdle, isProgress } from "../gain.js";
import { Limits } from "../limits.js";
import type { Call } from "../tools.js";
import { append, plural } from "../util.js";
import { type Context, type Rule, type Signal, subject, withStep } from "./rule.js";

type Entry = {
  id: string;
  calls: string[];
  results: string[];
  ref: StepRef;
};

type Recurrences = {
  /** The oldest first. */
  window: Entry[];
  /** At index n: how many attempts in a row have matched the one n + 1 before them. */
  matches: number[];
};

/** An attempt that repeated earlier calls and added nothing. */
type Repeat = {
  ref: StepRef;
  /** The attempts since, counting itself. */
  age: number;
  /** Whether it may have done something that its output does not show. */
  acted: boolean;
};

type State = Recurrences & {
  repeats: Repeat[];
};

const initial: State = { window: [], matches: [], repeats: [] };

function extendMatches(
  { window, matches }: Recurrences,
  same: (earlier: Entry) => boolean,
): number[] {
  return window.map((_, index) =>
    same(window.at(-1 - index) as Entry) ? (matches[index] ?? 0) + 1 : 0,
  );
}

/** Which run of the call `id` comes after `window`, and the cycle's length if that counts higher. */
function recurrence(window: Entry[], matches: number[], id: string) {
  const runs = window.filter((entry) => entry.calls.includes(id));
  let count = runs.length + 1;
  let cycleCalls: number | undefined;
  matches.forEach((matched, index) => {
    const laps = Math.ceil(matched / (index + 1)) + 1;
    if (laps <= count) return;
    count = laps;
    cycleCalls = index + 1;
  });
  return { count, cycleCalls, steps: runs.slice(-CAPS.evidenceSteps).map((entry) => entry.ref) };
}

/** A wait whose result has changed is a poll that is getting somewhere, and starts afresh. */
function forgetAdvancedPolls(window: Entry[], { steps }: Attempt): Entry[] {
  const polls = steps.filter((step) => step.call.category === "wait");
  if (polls.length === 0) return window;
  return window.map((entry) => {
    const stands = (_: string, at: number) =>
      !polls.some((poll) => poll.call.id === entry.calls[at] && poll.masked !== entry.results[at]);
    return { ...entry, calls: entry.calls.filter(stands), results: entry.results.filter(stands) };
  });
}

const describe = (what: string, count: number, cycleCalls?: number) =>
  `The same ${what} has run ${plural(count, "time")} ${cycleCalls ? `in a cycle of ${cycleCalls} calls` : "recently"}.`;

function extend(
  last: Recurrences,
  attempt: Attempt,
  { limits, lenient }: Context<"repeated-call">,
): [Recurrences, Signal<"repeated-call">?] {
  const before = attempt.wrote || (lenient && isProgress(attempt.gain)) ? initial : last;
  const { id, ref, sample } = attempt;
  const calls = attempt.steps.map((step) => step.call.id);
  const results = attempt.steps.map((step) => step.masked);
  const window = forgetAdvancedPolls(before.window, attempt);
  const matches = extendMatches(
    { window, matches: before.matches },
    (earlier) => earlier.id === id && earlier.calls.length === calls.length,
  );
  const state = {
    window: append(window, { id, calls, results, ref }, limits.settings.windowCalls),
    matches,
  };
  const { count, cycleCalls, steps } = attempt.calls
    .map((call) => recurrence(window, matches, call))
    .reduce((most, next) => (next.count > most.count ? next : most));
  const rung = limits.climb(count, { warn: "warnCalls" });
  if (!rung) return [state];
  const observed = describe(
    attempt.calls.length > 1 ? "call" : subject(attempt),
    count,
    cycleCalls,
  );
  return [
    state,
    {
      rule: "repeated-call",
      ...rung,
      steps: withStep(steps, attempt),
      sample,
      observed,
      details: { cycleCalls },
    },
  ];
}

/** Counts repeats in any order, so a cycle is seen even when it is reshuffled or interrupted. */
function tally(
  last: Repeat[],
  attempt: Attempt,
  { limits, waiting }: Context<"repeated-call">,
): [Repeat[], Signal<"repeated-call">?] {
  const { gain, category, ref, sample } = attempt;
  const failed = attempt.steps.some((step) => step.error);
  // The same key pressed three times looks idle, until the screen shows what it did.
  const vindicated = gain === "news" && !failed;
  const kept = last
    .filter(({ age, acted }) => age < limits.settings.recentCalls && !(acted && vindicated))
    .map((repeat) => ({ ...repeat, age: repeat.age + 1 }));
  if (waiting || !isIdle(gain) || attempt.steps.some((step) => step.newArgs)) return [kept];

  const acted = !failed && category !== "exploration" && category !== "plan";
  const repeats = [...kept, { ref, age: 1, acted }];
  const count = repeats.length;
  const rung = limits.climb(count, {
    warn: "warnRepeats",
    replan: "replanRepeats",
    ask: "askRepeats",
  });
  if (!rung) return [repeats];
  const steps = repeats.slice(-CAPS.evidenceSteps).map((repeat) => repeat.ref);
  const observed = `${plural(count, "recent call")} repeated an earlier one and brought nothing new.`;
  return [repeats, { rule: "repeated-call", ...rung, steps, sample, observed, details: {} }];
}

export const repeatedCall: Rule<"repeated-call", State> = {
  initial,

  next(last, attempt, context) {
    const [recurrences, recurring] = extend(last, attempt, context);
    const [repeats, repeating] = tally(last.repeats, attempt, context);
    return [{ ...recurrences, repeats }, repeating ?? recurring];
  },
};

/** Refuses a call that has run too often. `blocked` is the number that this block would have. */
export function blockRepeat(
  state: State = initial,
  call: Call,
  blocked: number,
  { limits }: Context<"repeated-call">,
): Signal<"repeated-call"> | undefined {
  const matches = extendMatches(state, (earlier) => earlier.calls.includes(call.id));
  const { count, cycleCalls, steps } = recurrence(state.window, matches, call.id);
  const rung = limits.climb(count, { block: "blockCalls" });
  if (!rung) return undefined;
  const observed = describe(`${JSON.stringify(call.tool)} call`, count - 1, cycleCalls);
  return {
    rule: "repeated-call",
    ...rung,
    steps,
    observed: `${observed} It was not run again (blocked calls so far: ${blocked}).`,
    details: { cycleCalls, blocked },
  };
}

/** Stops a run whose last rounds were each blocked in full. */
export function stopBlocked(
  steps: StepRef[],
  count: number,
  blocked: number,
  settings: AgentRules["repeated-call"],
): Signal<"repeated-call"> | undefined {
  const rung = new Limits("repeated-call", settings).climb(count, { stop: "stopBlockedRounds" });
  if (!rung) return undefined;
  const observed = `Every call of the last ${count} rounds was a repeat, and was blocked.`;
  return {
    rule: "repeated-call",
    ...rung,
    steps,
    observed,
    details: { blocked },
  };
}
