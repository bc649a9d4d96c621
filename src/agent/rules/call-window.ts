// One call recurring in a window of recent attempts, or a cycle of attempts too long for the
// window to hold it that often. This is the only rule that can refuse a call before it runs.

import type { StepRef } from "../../core/agent-evidence.js";
import { CAPS } from "../../core/agent-presets.js";
import { isProgress } from "../progress/gain.js";
import type { Pace, Step } from "../progress/step.js";
import { append, plural } from "../util.js";
import { type AttemptRule, subject, withStep } from "./rule.js";

type Recent = { id: string; calls: string[]; results: string[]; ref: StepRef; pace?: Pace };

const initial = {
  /** The oldest first. */
  window: [] as Recent[],
  /** At index n: how many attempts in a row have matched the one n + 1 before them. */
  matches: [] as number[],
};

const extendMatches = (window: Recent[], matches: number[], same: (earlier: Recent) => boolean) =>
  window.map((_, back) => (same(window.at(-1 - back) as Recent) ? (matches[back] ?? 0) + 1 : 0));

/** Which run of the call `id` comes after `window`, and the cycle's length if that counts higher. */
function recurrence(window: Recent[], matches: number[], id: string) {
  const runs = window.filter((entry) => entry.calls.includes(id));
  const laps = matches.map((matched, back) => Math.ceil(matched / (back + 1)) + 1);
  const count = Math.max(runs.length + 1, ...laps);
  const cycleCalls = count > runs.length + 1 ? laps.indexOf(count) + 1 : undefined;
  const steps = runs.slice(-CAPS.evidenceSteps).map((entry) => entry.ref);
  return { count, cycleCalls, steps, pace: runs.at(-1)?.pace };
}

/** A poll whose result has changed is getting somewhere, and starts afresh. */
function forgetAdvancedPolls(window: Recent[], steps: Step[]): Recent[] {
  const polls = steps.filter((step) => step.pace === "wait");
  if (polls.length === 0) return window;
  return window.map((entry) => {
    const stands = (_: string, at: number) =>
      !polls.some((poll) => poll.call.id === entry.calls[at] && poll.masked !== entry.results[at]);
    return { ...entry, calls: entry.calls.filter(stands), results: entry.results.filter(stands) };
  });
}

const describe = (what: string, count: number, cycleCalls?: number) =>
  `The same ${what} has run ${plural(count, "time")} ${cycleCalls ? `in a cycle of ${cycleCalls} calls` : "recently"}.`;

export const callWindow: AttemptRule<"repeated-call", typeof initial> = {
  name: "repeated-call",
  initial,

  next(last, attempt, { settings, lenient }) {
    const { id, ref, pace, gain, sample } = attempt;
    const mayHaveMoved =
      isProgress(gain) || gain === "doubt" || attempt.steps.some((step) => step.unseen);
    const before = attempt.wrote || (lenient && mayHaveMoved) ? initial : last;
    const calls = attempt.steps.map((step) => step.call.id);
    const results = attempt.steps.map((step) => step.masked);
    const earlier = forgetAdvancedPolls(before.window, attempt.steps);
    const same = (entry: Recent) => entry.id === id && entry.calls.length === calls.length;
    const matches = extendMatches(earlier, before.matches, same);
    const window = append(earlier, { id, calls, results, ref, pace }, settings.windowCalls);
    const { count, cycleCalls, ...most } = attempt.calls
      .map((call) => recurrence(earlier, matches, call))
      .reduce((first, next) => (next.count > first.count ? next : first));
    const steps = withStep(most.steps, ref);
    const observed = () =>
      describe(attempt.calls.length > 1 ? "call" : subject(attempt), count, cycleCalls);
    return [
      { window, matches },
      { count, ladder: { warn: "warnCalls" }, steps, sample, observed, details: { cycleCalls } },
    ];
  },

  // Only a result shows that a call is a poll, so it has the pace that it had when it last ran.
  before({ window, matches }, { id, tool }, blocked) {
    const extended = extendMatches(window, matches, (entry) => entry.calls.includes(id));
    const { count, cycleCalls, steps, pace } = recurrence(window, extended, id);
    const observed = () =>
      `${describe(`${JSON.stringify(tool)} call`, count - 1, cycleCalls)} It was not run again (blocked calls so far: ${blocked}).`;
    const details = { cycleCalls, blocked };
    return { count, ladder: { block: "blockCalls" }, pace, steps, observed, details };
  },
};
