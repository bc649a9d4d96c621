// One call recurring in a window of recent attempts, or a cycle of attempts too long for the
// window to hold it that often. This is the only rule that can refuse a call before it runs.

import type { StepRef } from "../../core/agent-evidence.js";
import { CAPS } from "../../core/agent-presets.js";
import { isProgress } from "../progress/gain.js";
import type { Pace } from "../progress/step.js";
import type { Call } from "../read/call.js";
import { append, plural } from "../util.js";
import type { Attempt } from "./attempt.js";
import { type Context, type Rule, type Signal, subject, WAIT_ADVICE, withStep } from "./rule.js";

type Entry = {
  id: string;
  calls: string[];
  results: string[];
  ref: StepRef;
  pace?: Pace;
};

type State = {
  /** The oldest first. */
  window: Entry[];
  /** At index n: how many attempts in a row have matched the one n + 1 before them. */
  matches: number[];
};

const initial: State = { window: [], matches: [] };

function extendMatches({ window, matches }: State, same: (earlier: Entry) => boolean): number[] {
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
  last: State,
  attempt: Attempt,
  { limits, lenient }: Context<"repeated-call">,
): [State, Signal<"repeated-call">?] {
  const mayHaveMoved = isProgress(attempt.gain) || attempt.steps.some((step) => step.unseen);
  const before = attempt.wrote || (lenient && mayHaveMoved) ? initial : last;
  const { id, ref, pace, sample } = attempt;
  const calls = attempt.steps.map((step) => step.call.id);
  const results = attempt.steps.map((step) => step.masked);
  const window = forgetAdvancedPolls(before.window, attempt);
  const matches = extendMatches(
    { window, matches: before.matches },
    (earlier) => earlier.id === id && earlier.calls.length === calls.length,
  );
  const state = {
    window: append(window, { id, calls, results, ref, pace }, limits.settings.windowCalls),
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

export const callWindow: Rule<"repeated-call", State> = {
  name: "repeated-call",
  initial,
  next: extend,
  before: blockRepeat,
};

function blockRepeat(
  state: State,
  call: Call,
  blocked: number,
  { limits }: Context<"repeated-call">,
): Signal<"repeated-call"> | undefined {
  const matches = extendMatches(state, (earlier) => earlier.calls.includes(call.id));
  const { count, cycleCalls, steps } = recurrence(state.window, matches, call.id);
  // Only a result shows that a call is a poll, so it has the pace that it had when it last ran.
  const pace = state.window.findLast((entry) => entry.calls.includes(call.id))?.pace;
  const rung = limits.climb(count, { block: "blockCalls" }, pace);
  if (!rung) return undefined;
  const observed = describe(`${JSON.stringify(call.tool)} call`, count - 1, cycleCalls);
  return {
    rule: "repeated-call",
    ...rung,
    steps,
    observed: `${observed} It was not run again (blocked calls so far: ${blocked}).`,
    advice: pace === "wait" ? WAIT_ADVICE : undefined,
    details: { cycleCalls, blocked },
  };
}
