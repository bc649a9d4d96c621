// Gathers calls and results into attempts for the rules, and keeps blocked calls apart from them.

import type { StepRef } from "../../core/agent-evidence.js";
import type { ToolCall, ToolResult } from "../../core/agent-options.js";
import { AGENT_PRESETS, CAPS } from "../../core/agent-presets.js";
import { ACTIONS, halts } from "../../core/verdict.js";
import { isProgress } from "../progress/gain.js";
import type { Memory } from "../progress/memory.js";
import { readStep } from "../progress/read-step.js";
import { Recall } from "../progress/recall.js";
import type { Step } from "../progress/step.js";
import { type CallPrint, isWrite } from "../read/call.js";
import { replyCall } from "../read/tools.js";
import { attemptOf, type RunAttempt } from "../rules/attempt.js";
import { baseline } from "../rules/baseline.js";
import { climb } from "../rules/ladder.js";
import type { Signal } from "../rules/rule.js";
import { blockedRounds } from "../rules/stopped-in-a-row.js";
import { append, excerpt } from "../util.js";
import type { AgentSettings } from "./family.js";
import { BLOCKING, consult, type Question, settingsOf } from "./judge.js";
import type { Round, RunState } from "./state.js";

/** How many rounds late a result may come, and still not be taken for a new round. */
const LATE_ROUNDS = 4;

const roundKey = ({ round }: Pick<ToolCall, "round">) => round?.toString();

/** A receipt, an edit or a thought only claims a change. New output from an action shows one. */
const showsChange = ({ call, showedNews, failed }: Step) =>
  showedNews && !failed && !isClaim(call) && call.category !== "exploration";

const isClaim = (call: CallPrint) =>
  isWrite(call) || call.category === "plan" || call.manner === "reply";

/** What the guard made of a step. */
export interface StepMark {
  step: number;
  failed: boolean;
  progressed: boolean;
}

export class Calls {
  /** Of the step that was numbered last. It is no part of a snapshot. */
  latest: StepMark | undefined;
  readonly #state: RunState;
  readonly #recall: Recall;
  readonly #settings: AgentSettings;

  constructor(state: RunState, memory: Memory, settings: AgentSettings) {
    this.#state = state;
    this.#recall = new Recall(memory, state);
    this.#settings = settings;
  }

  /** Ends the open round unless `call` belongs to it, and returns what was still to be said of it. */
  enterRound(call: Pick<ToolCall, "round">): Signal[] {
    const { turn } = this.#state;
    const { round } = turn;
    const key = roundKey(call);
    if (key === round?.key) return [];
    const signals = this.settle();
    const counts = { calls: 0, allowed: 0, results: 0 };
    turn.round = key === undefined ? undefined : { key, ...counts, open: [], judged: true };
    if (!round) return signals;
    turn.endedRounds = append(turn.endedRounds, round.key, LATE_ROUNDS);
    const blockedInFull = round.calls > 0 && round.allowed === 0;
    return blockedInFull ? [...signals, ...this.#blockedRound()] : signals;
  }

  before(call: CallPrint, given: ToolCall): Signal[] {
    const state = this.#state;
    const { turn } = state;
    const { round } = turn;
    if (round) round.calls++;
    const refuses: Question = (rule, last) =>
      rule.before && [last, rule.before(last, call, state.blockedCalls + 1)];
    const [block] = consult(call, turn.rules, this.#settings, refuses, BLOCKING).signals;
    if (!block || (call.allowance && this.#recall.spend(call.allowance, 0))) {
      if (round) round.allowed++;
      turn.blockedRounds = 0;
      turn.blockedSteps = [];
      turn.refused = turn.refused.filter((id) => id !== call.id);
      return [];
    }
    const ref = this.#nextStep(call, given.timestamp);
    state.blockedCalls++;
    turn.blockedSteps = append(turn.blockedSteps, ref, CAPS.evidenceSteps);
    turn.refused = append(turn.refused, call.id, CAPS.roundCalls);
    block.steps = append(block.steps, ref, CAPS.evidenceSteps);
    const signals = [block];
    const inRound = round && round.calls <= CAPS.roundCalls;
    if (!inRound) signals.push(...this.#blockedRound(call));
    // A round is one attempt, so only its first block counts against it.
    if (inRound && round.calls - round.allowed > 1) return signals;
    // A blocked call has no result to judge, but it is a step that brought nothing.
    const counts: Question = (rule, last, context) => rule.blocked?.(last, ref, context);
    const said = consult(call, turn.rules, this.#settings, counts);
    turn.rules = said.states;
    return [...signals, ...said.signals.filter(halts)];
  }

  after(call: CallPrint, given: ToolCall, result: ToolResult): Signal[] {
    const { turn } = this.#state;
    if (turn.refused.includes(call.id)) return [];
    const key = roundKey(given);
    const late = turn.round && (key === undefined || turn.endedRounds.includes(key));
    const earlier = late ? [] : this.enterRound(given);
    const step = this.#takeStep(call, given, result);
    return [...earlier, ...this.#judge(step, key !== undefined), ...this.#overdue(step)];
  }

  /** A reply is an attempt of its own. Like a call's arguments, its text is what tells it apart. */
  reply(text: string): Signal[] {
    const call = replyCall(text);
    const given = { name: call.tool, args: undefined };
    const step = this.#takeStep(call, given, { output: text, isError: false });
    // A remark straight after a poll is part of the waiting.
    if (this.#state.turn.polled) step.pace = "wait";
    return [...this.#commit([step]), ...this.#overdue(step)];
  }

  /** Counts the open round's results for good. */
  settle(): Signal[] {
    const { round } = this.#state.turn;
    if (!round?.open.length) return [];
    const signals = this.#commit(round.open.splice(0));
    return round.judged ? [] : unsaid(round, signals);
  }

  /** A second grace must be earned, or compacting and reading again could go on for ever. */
  compacted(): void {
    const state = this.#state;
    state.compactions++;
    state.compactedAt = state.steps;
    if (!state.graceEarned) return;
    const { agentRules, preset } = this.#settings;
    const { graceSteps } = agentRules.stagnation ?? AGENT_PRESETS[preset].limits.stagnation;
    Object.assign(state, { graceSteps, graceEarned: false });
    this.#forgetRepeats();
  }

  #forgetRepeats(): void {
    for (const key of ["identical-call", "idle-repeats", "call-window"] as const)
      delete this.#state.turn.rules[key];
  }

  #nextStep({ tool }: CallPrint, timestamp: StepRef["timestamp"]): StepRef {
    const step = ++this.#state.steps;
    this.#state.stepsSinceMilestone++;
    this.latest = { step, failed: false, progressed: false };
    const valid = typeof timestamp === "string" || Number.isFinite(timestamp);
    return valid ? { step, tool, timestamp } : { step, tool };
  }

  #takeStep(call: CallPrint, given: ToolCall, result: ToolResult): Step {
    const state = this.#state;
    const { turn } = state;
    const ref = this.#nextStep(call, result.timestamp ?? given.timestamp);
    const step = readStep(call, ref, given.args, result, this.#recall, this.#settings);
    this.latest = { step: ref.step, failed: step.failed, progressed: isProgress(step.gain) };
    if (step.write?.effect === "changed") turn.spending = { bytes: 0, passes: 0 };
    if (isProgress(step.gain)) {
      state.newStates++;
      state.asked = false;
      state.graceEarned = true;
      turn.rereadLead = 0;
    } else turn.rereadLead += step.gain === "reread" ? 1 : -1;
    if (step.gain === "reread" && state.graceSteps > 0) {
      state.graceSteps--;
      step.gain = "neutral";
    }
    step.excused = this.#excuses(step);
    // No rule sees an excused step, but the calls around it still gain by its wait or its progress.
    if (step.excused && step.waits) turn.waited = true;
    if (step.excused && isProgress(step.gain)) {
      state.progressAt = state.changedAt = state.attempts;
      this.#forgetRepeats();
    }
    return step;
  }

  /** An allowance is for the steps that would count against a rule. A request gives each call one. */
  #excuses({ call, gain, failed, newArgs }: Step): boolean {
    const { preset, promptCount } = this.#settings;
    const { lenient } = AGENT_PRESETS[preset];
    if (lenient && isProgress(gain) && !failed) return false;
    if (call.allowance && this.#recall.spend(call.allowance)) return true;
    // The numbers of a preset that is not lenient are published, and no request changes them.
    const calls = lenient && !newArgs ? Math.max(this.#state.turn.askedCount, promptCount) : 0;
    return calls > 0 && this.#recall.spend({ key: call.id, calls });
  }

  #judge(step: Step, inRound: boolean): Signal[] {
    const { turn } = this.#state;
    const { round } = turn;
    if (!round || !inRound || round.results >= CAPS.roundCalls)
      return [...this.settle(), ...this.#commit([step])];
    step.sample &&= excerpt(step.sample, CAPS.sampleChars);
    if (!step.excused) round.open.push(step);
    round.results++;
    // The last result may be the one that brings progress, so the round waits for those it expects.
    round.judged = round.results >= Math.min(round.allowed, CAPS.roundCalls);
    if (!round.judged || round.open.length === 0) return [];
    return unsaid(round, this.#count(attemptOf(round.open)).signals);
  }

  #count(attempt: RunAttempt) {
    const counts: Question = (rule, last, context) => rule.next(last, attempt, context);
    return consult(attempt, this.#state.turn.rules, this.#settings, counts);
  }

  #commit(steps: Step[]): Signal[] {
    if (steps.every((step) => step.excused)) return [];
    const state = this.#state;
    const { turn } = state;
    const attempt = attemptOf(steps);
    const { states, signals } = this.#count(attempt);
    turn.rules = states;
    if (isProgress(attempt.gain)) state.progressAt = state.attempts;
    if (attempt.wrote || attempt.gain === "change") state.changedAt = state.attempts;
    if (steps.some(showsChange)) state.movedAt = state.attempts;
    state.attempts++;
    if (!steps.every(({ call }) => isClaim(call))) state.usedAt = state.attempts;
    turn.waited = steps.some((step) => step.waits);
    turn.polled = attempt.pace === "wait" && attempt.category !== "reply";
    return signals;
  }

  #overdue({ ref }: Step): Signal[] {
    const signal = baseline(this.#state, ref, this.#settings.agentRules.baseline);
    if (!signal) return [];
    this.#state.baselineWarnedAt = ref.step;
    return [signal];
  }

  #blockedRound(call?: CallPrint): Signal[] {
    const { turn, blockedCalls } = this.#state;
    const settings = settingsOf("repeated-call", this.#settings, call?.limits);
    const tally = blockedRounds(++turn.blockedRounds, turn.blockedSteps, blockedCalls);
    const stop = climb("repeated-call", settings, tally);
    return stop ? [stop] : [];
  }
}

/** A round may be judged at each of its results, and speaks again only to say something stronger. */
function unsaid(round: Round, signals: Signal[]): Signal[] {
  const said = round.said ? ACTIONS.indexOf(round.said) : -1;
  const strongest = Math.max(said, ...signals.map(({ action }) => ACTIONS.indexOf(action)));
  round.said = ACTIONS[strongest];
  return strongest > said ? signals : [];
}
