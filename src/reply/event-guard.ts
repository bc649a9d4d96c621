import type { Delta, DeltaReader, Protocol } from "../protocols/protocol.js";
import { type LaneStop, type OpenGuard, PassGuard, type PassOptions } from "./pass-guard.js";

/** Guards one pass that comes as a protocol's events. */
export class EventGuard {
  readonly #protocol: Protocol;
  readonly #reader: DeltaReader;
  readonly #pass: PassGuard;

  constructor(protocol: Protocol, open: OpenGuard, options?: PassOptions) {
    this.#protocol = protocol;
    this.#reader = protocol.createReader();
    this.#pass = new PassGuard(open, options);
  }

  get callOpen(): boolean {
    return this.#reader.callOpen;
  }

  get answered(): boolean {
    return this.#pass.answered || this.#reader.called;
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
    return this.#pass.push(this.#reader.read(event));
  }

  close(): void {
    this.#pass.close();
  }
}
