import type { Delta, DeltaReader, Protocol } from "../protocols/protocol.js";
import { type LaneStop, type OpenGuard, PassGuard, type PassOptions } from "./pass-guard.js";

/** Guards one pass that comes as a protocol's events. */
export class EventGuard {
  readonly #protocol: Protocol;
  readonly #reader: DeltaReader;
  readonly #pass: PassGuard;
  /** A call with no arguments gives no text. */
  #called = false;

  constructor(protocol: Protocol, open: OpenGuard, options?: PassOptions) {
    this.#protocol = protocol;
    this.#reader = protocol.createReader();
    this.#pass = new PassGuard(open, options);
  }

  get callOpen(): boolean {
    return this.#reader.callOpen;
  }

  get answered(): boolean {
    return this.#pass.answered || this.#called;
  }

  get texts(): Delta[] {
    return this.#pass.texts;
  }

  /** Choices are alternatives, so only the lanes of the one that was stopped belong together. */
  textsBeside({ lane: stopped }: LaneStop): Delta[] {
    const { choiceOf = () => 0 } = this.#protocol;
    return this.texts.filter(({ lane }) => choiceOf(lane) === choiceOf(stopped));
  }

  push(event: unknown): LaneStop | undefined {
    const deltas = this.#reader.read(event);
    this.#called ||= this.#reader.callOpen;
    return this.#pass.push(deltas);
  }

  close(): void {
    this.#pass.close();
  }
}
