/**
 * One reply, from its first event to its ending: the one place that says what happens at a stop.
 * Frames go in, and the receiver gets what is to be handed on. It knows no socket, SDK or file.
 *
 * Its host pushes a pass's frames, and calls `finish` if they run out. If `rescue` then gives a
 * request and the upstream takes it, the host calls `resume` and pushes that pass too. Whatever
 * becomes of the second pass, `end` completes the reply.
 */

import { THINK_ENDING } from "../conversation/think.js";
import type { Options } from "../core/options.js";
import type { Finding } from "../core/verdict.js";
import { fields, without } from "../json/read.js";
import type { Frame } from "../protocols/framing.js";
import type { RequestSummary } from "../protocols/model-request.js";
import type { Delta, Protocol } from "../protocols/protocol.js";
import type { Rescue, RescueStyle } from "../protocols/rescue.js";
import { createStreamGuard } from "../stream/guard.js";
import { type Ending, stopEvents } from "./ending.js";
import { EventGuard } from "./event-guard.js";
import type { LaneStop, OpenGuard } from "./pass-guard.js";
import type { Receiver } from "./receiver.js";
import { rescueAfter } from "./rescue.js";
import { SecondPass } from "./second-pass.js";
import { isInlineLane } from "./think-tags.js";

export interface SessionOptions {
  request: RequestSummary;
  /** For the stream guards. A `channel` of `"reasoning"` says that the template opens `<think>`. */
  options: Options;
  /** How much text to keep for `onFinding`, over all lanes. */
  keepChars?: number;
  rescue?: RescueStyle;
  ending?(finding: Finding): Ending;
  onFinding?(finding: Finding, where: { lane: string; lanes: Delta[] }): void;
  /** A guard could not run, and the rest of the reply passes unguarded. */
  onUnguarded?(error: unknown): void;
}

/** More reasoning than any model could be given back. */
const MAX_RESCUED_CHARS = 8 * 1024 * 1024;

export class ReplySession {
  readonly #protocol: Protocol;
  readonly #receiver: Receiver;
  readonly #settings: SessionOptions;
  #guard: EventGuard;
  #guarding = true;
  /** The stop that the reply ends in, unless it is rescued. */
  #stop: LaneStop | undefined;
  /** The event that met its rule, until the client has the text of it. */
  #stopping: unknown[] = [];
  #second: SecondPass | undefined;

  constructor(protocol: Protocol, receiver: Receiver, settings: SessionOptions) {
    this.#protocol = protocol;
    this.#receiver = receiver;
    this.#settings = settings;
    this.#guard = this.#openPass(this.#templateOpens);
  }

  /** Returns false when the rest of the stream is not wanted: cancel its request. */
  push(frame: Frame): boolean {
    const stop = this.#judge(frame);
    const second = this.#second;
    const next = second ? second.splice(frame, this.#guard.answered) : frame;
    if (stop) {
      this.#stop = stop;
      this.#stopping = next ? [without(next.event, "loopbrake")] : [];
      if (second) second.failed = true;
      return false;
    }
    if (next) this.#receiver.take(next, this.#isAtRisk(next));
    return !second?.failed && !this.#receiver.settled;
  }

  /** Call it if the stream runs to its end, with what followed its last whole frame. */
  finish(last: Frame): void {
    const isWhole = last.kind === "event";
    if (isWhole && !this.push(last)) return;
    if (!this.#second) this.#receiver.finish(isWhole ? undefined : last);
  }

  /** What a second request is to be made from, if the reply was stopped and may be rescued. */
  rescue(): Rescue | undefined {
    const stop = this.#stop;
    const style = this.#settings.rescue;
    if (!stop || !style || this.#second) return undefined;
    return rescueAfter(stop, this.#guard, this.#protocol, style);
  }

  /** The frames that follow are the second pass's. */
  resume(): void {
    const { reply } = this.#receiver;
    const stop = this.#stop;
    if (!stop || !reply.resume) throw new Error("resume() needs a rescue");
    const text = reply.salvage(this.#takeUnsent());
    const tag = isInlineLane(stop.lane) ? reply.say(THINK_ENDING) : [];
    const rescued = { ...stop.finding, rescued: true };
    const seam = reply.resume(rescued);
    this.#receiver.send([...text, ...tag, ...seam.closing]);
    this.#second = new SecondPass(this.#protocol, seam);
    // The stopped lane is closed now, so a failure is the end of the one choice as a whole.
    this.#stop = { finding: stop.finding, lane: "0" };
    this.#guard.close();
    this.#guard = this.#openPass(this.#settings.rescue === "ask" && this.#templateOpens);
  }

  /** Whether a second pass has brought the reply to its own end, with an answer. */
  get rescued(): boolean {
    return this.#second?.succeeded ?? false;
  }

  /** Completes a reply that was stopped, and says whether it was. */
  end(): "guarded" | "stopped" {
    const stop = this.#stop;
    const receiver = this.#receiver;
    if (!stop) return "guarded";
    if (!this.rescued) {
      const ending = this.#settings.ending?.(stop.finding);
      receiver.send(stopEvents(receiver.reply, stop, this.#takeUnsent(), ending));
    }
    receiver.close();
    return "stopped";
  }

  /** Frees the guards, however the reply went. */
  close(): void {
    this.#guard.close();
  }

  get #templateOpens(): boolean {
    const { request, options } = this.#settings;
    return request.inReasoning || options.channel === "reasoning";
  }

  #openPass(inReasoning: boolean): EventGuard {
    const { request, options, keepChars = 0, rescue, onFinding } = this.#settings;
    const open: OpenGuard = (channel, lane) =>
      createStreamGuard({
        ...options,
        channel,
        prompt: request.prompt || options.prompt,
        onFinding: (finding) =>
          onFinding?.(finding, { lane, lanes: keepChars > 0 ? this.#guard.texts : [] }),
      });
    const kept = Math.max(keepChars, rescue && !this.#second ? MAX_RESCUED_CHARS : 0);
    return new EventGuard(this.#protocol, open, { keepChars: kept, inReasoning });
  }

  #judge({ kind, event }: Frame): LaneStop | undefined {
    if (kind !== "event" || !this.#guarding) return undefined;
    try {
      return this.#guard.push(event);
    } catch (error) {
      // Fail open: a reply that cannot be guarded is still worth more than an error.
      this.#guarding = false;
      this.#settings.onUnguarded?.(error);
      return undefined;
    }
  }

  /** Whether the frame is part of a tool call that a stop could still cut. */
  #isAtRisk({ kind, event }: Frame): boolean {
    if (!this.#guard.callOpen || !this.#guarding) return false;
    const isLast = kind === "done" || this.#protocol.errorOf(fields(event)) !== undefined;
    return !isLast && this.#settings.options.mode !== "observe";
  }

  #takeUnsent(): unknown[] {
    return [...this.#receiver.withdraw(), ...this.#stopping.splice(0)];
  }
}
