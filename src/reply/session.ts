/**
 * One reply, from its first event to its ending: the one place that says what happens at a stop.
 * Frames go in, and the receiver gets what is to be handed on. It knows no socket, SDK or file.
 */
import type { Options } from "../core/options.js";
import type { Finding } from "../core/verdict.js";
import type { Frame } from "../protocols/framing.js";
import type { RequestSummary } from "../protocols/model-request.js";
import type { Delta, Protocol } from "../protocols/protocol.js";
import { createStreamGuard } from "../stream/guard.js";
import { type Ending, stopEvents } from "./ending.js";
import { EventGuard } from "./event-guard.js";
import type { LaneStop, OpenGuard } from "./pass-guard.js";
import type { Receiver } from "./receiver.js";

export interface SessionOptions {
  request: RequestSummary;
  /** For the stream guards. */
  options: Options;
  /** How much text to keep for `onFinding`, over all lanes. */
  keepChars?: number;
  ending?(finding: Finding): Ending;
  onFinding?(finding: Finding, where: { lane: string; lanes: Delta[] }): void;
  /** A guard could not run, and the rest of the reply passes unguarded. */
  onUnguarded?(error: unknown): void;
}

export class ReplySession {
  readonly #receiver: Receiver;
  readonly #settings: SessionOptions;
  readonly #guard: EventGuard;
  #guarding = true;
  #stop: LaneStop | undefined;
  /** At a stop, the events that were held back and the one that met the rule. */
  #unsent: unknown[] = [];

  constructor(protocol: Protocol, receiver: Receiver, settings: SessionOptions) {
    const open: OpenGuard = (channel, lane) =>
      createStreamGuard({
        ...settings.options,
        channel,
        prompt: settings.request.prompt || settings.options.prompt,
        onFinding: (finding) => settings.onFinding?.(finding, { lane, lanes: this.#guard.texts }),
      });
    this.#receiver = receiver;
    this.#settings = settings;
    this.#guard = new EventGuard(protocol, open, { keepChars: settings.keepChars });
  }

  /** Returns false when the rest of the stream is not wanted: cancel its request. */
  push(frame: Frame): boolean {
    if (this.#stopsAt(frame)) return false;
    const mayStop = this.#guarding && this.#settings.options.mode !== "observe";
    this.#receiver.take(frame, mayStop && this.#guard.callOpen);
    return !this.#receiver.settled;
  }

  /** Call it if the stream runs to its end, with what followed its last whole frame. */
  finish(last: Frame): void {
    if (!this.#stopsAt(last)) this.#receiver.finish(last);
  }

  /** Gives a stopped reply its ending, and says how the reply went. */
  end(): "guarded" | "stopped" {
    const stop = this.#stop;
    if (!stop) return "guarded";
    const ending = this.#settings.ending?.(stop.finding);
    this.#receiver.endWith(stopEvents(this.#receiver.reply, stop, this.#unsent, ending));
    return "stopped";
  }

  /** Frees the guards, however the reply went. */
  close(): void {
    this.#guard.close();
  }

  #stopsAt({ kind, event }: Frame): boolean {
    if (kind !== "event" || !this.#guarding) return false;
    try {
      this.#stop = this.#guard.push(event);
    } catch (error) {
      // Fail open: a reply that cannot be guarded is still worth more than an error.
      this.#guarding = false;
      this.#settings.onUnguarded?.(error);
    }
    if (!this.#stop) return false;
    this.#unsent = [...this.#receiver.withdraw(), event];
    return true;
  }
}
