/** A reply made inside an engine, where a loop in reasoning can be ended without a second request. */
import type { AgentGuard } from "../../../agent/guard.js";
import { badOption, isRecord, oneOf } from "../../../core/checks.js";
import type { Options } from "../../../core/options.js";
import type { Markers } from "../../../kernel/batch.js";
import type { Delta } from "../../../protocols/protocol.js";
import type { PartialReply } from "../../../reply/partial.js";
import { type OpenGuard, PassGuard } from "../../../reply/pass-guard.js";
import { isRescuable } from "../../../reply/rescue.js";
import { checkGuarding, isAgentGuard, KEPT_TEXT, stopError } from "../pass.js";
import { StreamStoppedError } from "../stopped.js";

export interface EngineOptions extends Options {
  /** On a loop in reasoning, ends the reasoning and lets the model answer. Default `false`. */
  rescue?: boolean;
  /** Default: the tokens spelt `<think>` and `</think>`, or as other model families do. */
  markers?: Markers;
}

export interface EngineSettings {
  guarding: Options | AgentGuard;
  /** That of what is not reasoning. */
  channel: Delta["channel"];
  rescue: boolean;
  markers?: Markers;
}

export function readEngineOptions(given: EngineOptions | AgentGuard = {}): EngineSettings {
  if (isAgentGuard(given)) return { guarding: given, channel: "text", rescue: false };
  if (!isRecord(given as unknown) || given instanceof Promise) {
    throw badOption("options", "an object", given);
  }
  const { rescue = false, markers, ...guarding } = given;
  checkGuarding(guarding);
  const channel = guarding.channel ?? "text";
  return { guarding, channel, rescue: oneOf("rescue", [true, false], rescue), markers };
}

/** The lane of reasoning that the engine marks as such, and so can end. */
export const REASONING = { lane: "marked reasoning", channel: "reasoning" } as const;

const joined = (first: PartialReply | undefined, second: PartialReply): PartialReply => ({
  text: (first?.text ?? "") + second.text,
  reasoning: (first?.reasoning ?? "") + second.reasoning,
});

export class EngineReply {
  /** Set once the reply must end. */
  stop: StreamStoppedError | undefined;
  readonly #open: OpenGuard;
  readonly #mayRescue: boolean;
  #pass: PassGuard;
  #rescued: StreamStoppedError | undefined;

  constructor(open: OpenGuard, mayRescue: boolean, inReasoning = false) {
    this.#open = open;
    this.#mayRescue = mayRescue;
    this.#pass = new PassGuard(open, { ...KEPT_TEXT, inReasoning });
  }

  get pass(): PassGuard {
    return this.#pass;
  }

  /**
   * Returns true, at most once, if the engine is to end the reasoning now. `onJudged` is called
   * before a stop closes the pass.
   */
  push(delta: Delta, onJudged?: (pass: PassGuard) => void): boolean {
    if (this.stop) return false;
    const stop = this.#pass.push([delta]);
    onJudged?.(this.#pass);
    if (!stop) return false;
    const error = stopError(stop, this.#pass.texts);
    const first = this.#rescued;
    const canEnd = this.#mayRescue && !first && stop.lane === REASONING.lane;
    if (canEnd && isRescuable(stop.finding, this.#pass.answered)) {
      this.#rescued = error;
      this.nextPass();
      return true;
    }
    const trimmed = joined(first?.trimmed, error.trimmed);
    this.stop = new StreamStoppedError(stop.finding, joined(first, error), trimmed);
    this.close();
    return false;
  }

  nextPass(): void {
    this.close();
    this.#pass = new PassGuard(this.#open, KEPT_TEXT);
  }

  close(): void {
    this.#pass.close();
  }
}
