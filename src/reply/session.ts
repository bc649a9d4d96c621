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
import { without } from "../json/read.js";
import type { Frame } from "../protocols/framing.js";
import type { RequestSummary } from "../protocols/model-request.js";
import type { Delta, Protocol } from "../protocols/protocol.js";
import type { Rescue, RescueStyle } from "../protocols/rescue.js";
import { createStreamGuard } from "../stream/guard.js";
import { type EndingStyle, stopEvents } from "./ending.js";
import { EventGuard, type GuardedEvent } from "./event-guard.js";
import { FrameHold, isLastFrame } from "./frame-hold.js";
import type { LaneStop, OpenGuard } from "./pass-guard.js";
import type { Receiver } from "./receiver.js";
import { rescueAfter, styleOn } from "./rescue.js";
import { SecondPass, skipReasoning } from "./second-pass.js";
import { isInlineLane, sourceLane } from "./think-tags.js";

export interface SessionOptions {
  request: RequestSummary;
  /** For the stream guards. A `channel` of `"reasoning"` says that the template opens `<think>`. */
  options: Options;
  /** How much text to keep for `onFinding`, over all lanes. */
  keepChars?: number;
  rescue?: RescueStyle;
  ending?(finding: Finding): EndingStyle;
  onFinding?(finding: Finding, where: { lane: string; lanes: Delta[] }): void;
  /** A guard could not run, and the rest of the reply passes unguarded. */
  onUnguarded?(error: unknown): void;
}

/** More reasoning than any model could be given back. */
const MAX_RESCUED_CHARS = 8 * 1024 * 1024;

const NO_TEXT: GuardedEvent = { deltas: [] };

export class ReplySession {
  readonly #protocol: Protocol;
  readonly #receiver: Receiver;
  readonly #settings: SessionOptions;
  #guard: EventGuard;
  /** With `trim`. */
  #hold: FrameHold | undefined;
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
    this.#hold = this.#openHold();
  }

  /** Returns false when the rest of the stream is not wanted: cancel its request. */
  push(frame: Frame): boolean {
    const judged = this.#judge(frame);
    const { stop } = judged;
    if (!stop && !this.#hold) return this.#handOn(frame);
    const frames = this.#hold?.push(frame, judged) ?? [frame];
    if (!stop) return frames.every((each) => this.#handOn(each));
    const last = frames.pop() as Frame;
    for (const each of frames) this.#handOn(each);
    const stopping = this.#spliced(last);
    this.#stop = stop;
    this.#stopping = stopping ? [without(stopping.event, "loopbrake")] : [];
    if (this.#second) this.#second.failed = true;
    return false;
  }

  /** The text of the latest pass, as far as `keepChars` allows. */
  get texts(): Delta[] {
    return this.#guard.texts;
  }

  /** How the upstream has said that the latest pass ends, if it has. */
  get upstreamEnding(): EventGuard["ending"] {
    return this.#guard.ending;
  }

  /** Call it if the stream runs to its end, with what followed its last whole frame. */
  finish(last: Frame): void {
    const isWhole = last.kind === "event";
    if (isWhole && !this.push(last)) return;
    this.#release();
    if (!this.#second) this.#receiver.finish(isWhole ? undefined : last);
  }

  /** What a second request is to be made from, if the reply was stopped and may be rescued. */
  rescue(): Rescue | undefined {
    const stop = this.#stop;
    const style = this.#style;
    if (!stop || !style || this.#second) return undefined;
    return rescueAfter(stop, this.#guard, this.#protocol, style, this.#hold?.kept);
  }

  /** The frames that follow are the second pass's. */
  resume(): void {
    const { reply } = this.#receiver;
    const stop = this.#stop;
    if (!stop || !reply.resume) throw new Error("resume() needs a rescue");
    const text = reply.salvage(this.#takeUnsent());
    // Trimmed text has its closing tag already.
    const tag = isInlineLane(stop.lane) ? reply.say(this.#hold ? "\n\n" : THINK_ENDING) : [];
    const rescued = { ...stop.finding, rescued: true };
    const newTurn = this.#style === "ask";
    const inReasoning = newTurn && this.#templateOpens;
    const seam = reply.resume(rescued, newTurn);
    const edit = isInlineLane(stop.lane) ? skipReasoning(inReasoning) : undefined;
    this.#receiver.send([...text, ...tag, ...seam.closing]);
    this.#second = new SecondPass(this.#protocol, seam, edit);
    // The stopped lane is closed now, so a failure is the end of the one choice as a whole.
    this.#stop = { finding: stop.finding, lane: "0" };
    this.#guard.close();
    this.#guard = this.#openPass(inReasoning);
    this.#hold = this.#openHold();
  }

  /** Whether a second pass has brought the reply to its own end, with an answer. */
  get rescued(): boolean {
    return this.#second?.succeeded ?? false;
  }

  /** Completes a reply that was stopped, and says whether it was. */
  end(): "guarded" | "stopped" {
    this.#release();
    const stop = this.#stop;
    const receiver = this.#receiver;
    if (!stop) return "guarded";
    if (!this.rescued) {
      const ending = this.#settings.ending?.(stop.finding);
      const lane = this.#hold ? sourceLane(stop.lane) : stop.lane;
      receiver.send(stopEvents(receiver.reply, { ...stop, lane }, this.#takeUnsent(), ending));
    }
    receiver.close();
    return "stopped";
  }

  /** Frees the guards, however the reply went. If it broke off, the text that was held goes on. */
  close(): void {
    this.#guard.close();
    this.#release();
  }

  get #style(): RescueStyle | undefined {
    const { rescue, request } = this.#settings;
    return rescue && styleOn(this.#protocol, rescue, request.model);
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
    return new EventGuard(this.#protocol, open, {
      keepChars: kept,
      inReasoning,
      shaping: request.shaping,
    });
  }

  #openHold(): FrameHold | undefined {
    const { trim, mode } = this.#settings.options;
    const holds = trim && mode !== "observe" && this.#guarding;
    return holds ? new FrameHold(this.#protocol, this.#guard.pass, this.#receiver) : undefined;
  }

  #judge({ kind, event }: Frame): GuardedEvent {
    if (kind !== "event" || !this.#guarding) return NO_TEXT;
    try {
      return this.#guard.push(event);
    } catch (error) {
      // Fail open: a reply that cannot be guarded is still worth more than an error.
      this.#guarding = false;
      this.#release();
      this.#hold = undefined;
      this.#settings.onUnguarded?.(error);
      return NO_TEXT;
    }
  }

  #release(): void {
    this.#hold?.release().every((frame) => this.#handOn(frame));
  }

  /** Returns whether more is wanted. */
  #handOn(frame: Frame): boolean {
    const next = this.#spliced(frame);
    if (next) this.#receiver.take(next, this.#isAtRisk(next));
    return !this.#second?.failed && !this.#receiver.settled;
  }

  #spliced(frame: Frame): Frame | undefined {
    return this.#second ? this.#second.splice(frame, this.#guard.answered) : frame;
  }

  /** Whether the frame is part of a tool call that a stop could still cut. */
  #isAtRisk(frame: Frame): boolean {
    if (!this.#guard.callOpen || !this.#guarding) return false;
    return !isLastFrame(this.#protocol, frame) && this.#settings.options.mode !== "observe";
  }

  #takeUnsent(): unknown[] {
    return [...this.#receiver.withdraw(), ...this.#stopping.splice(0)];
  }
}
