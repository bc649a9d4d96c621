import { fields, type Json } from "../json/read.js";
import type { Delta, DeltaReader, EventFormat } from "../protocols/protocol.js";
import { type LaneStop, type OpenGuard, PassGuard, type PassOptions } from "./pass-guard.js";

/** What a guard needs to know of a stream's events, whether they are a protocol's or an SDK's. */
export type TextFormat = Pick<EventFormat, "createReader" | "choiceOf" | "endingOf">;

/** What a guard made of one event. */
export interface GuardedEvent {
  deltas: readonly Delta[];
  stop?: LaneStop;
  /** The loops that this event has cut off, by telling of the token limit. */
  cutOffs?: LaneStop[];
}

/** Guards one pass that comes as events. */
export class EventGuard {
  readonly pass: PassGuard;
  /** How the server has said that the pass ends. With several choices, the latest to end. */
  ending: ReturnType<TextFormat["endingOf"]>;
  readonly #format: TextFormat;
  /** What the protocol took from the request. */
  readonly #shaping: Json | undefined;
  readonly #reader: DeltaReader;

  constructor(format: TextFormat, open: OpenGuard, options: PassOptions & { shaping?: Json } = {}) {
    this.#shaping = options.shaping;
    this.#format = format;
    this.#reader = format.createReader();
    this.pass = new PassGuard(open, { ...options, choiceOf: format.choiceOf });
  }

  get callOpen(): boolean {
    return this.#reader.callOpen;
  }

  get called(): boolean {
    return this.#reader.called;
  }

  get answered(): boolean {
    return this.pass.answered || this.called;
  }

  get texts(): Delta[] {
    return this.pass.texts;
  }

  /** Choices are alternatives, so only the lanes of the one that was stopped belong together. */
  textsBeside({ lane: stopped }: LaneStop): Delta[] {
    const { choiceOf = () => 0 } = this.#format;
    return this.texts.filter(({ lane }) => choiceOf(lane) === choiceOf(stopped));
  }

  push(event: unknown): GuardedEvent {
    const { pass } = this;
    const deltas = this.#reader.read(event);
    const stop = pass.push(deltas);
    let cutOffs: LaneStop[] | undefined;
    for (const choice of pass.choices) {
      const ending = this.#format.endingOf(fields(event), choice, this.#shaping);
      if (ending === undefined) continue;
      this.ending = ending;
      const loop = ending === "token-limit" && pass.cutOff(choice);
      if (loop) cutOffs = [...(cutOffs ?? []), loop];
      pass.finish(choice);
    }
    return { deltas, stop, cutOffs };
  }

  close(): void {
    this.pass.close();
  }
}
