import { Callbacks } from "../core/callbacks.js";
import { isTypedArray } from "../core/checks.js";
import { describe, LoopbrakeError } from "../core/errors.js";
import {
  checkMode,
  type Mode,
  type Options,
  resolveOptions,
  type Settings,
} from "../core/options.js";
import { CONTINUE, type StreamFinding, stronger } from "../core/verdict.js";
import { explain, type KernelFinding } from "../kernel/instance.js";
import { Slot } from "../kernel/slot.js";

type StreamVerdict = typeof CONTINUE | StreamFinding;

/** Watches one stream of a model's output. */
export interface StreamGuard extends Disposable {
  /** Takes the next chunk, and returns the strongest finding in it. After a stop, always that. */
  push(chunk: string | Uint8Array): StreamVerdict;
  /**
   * Says that the pass hit its token limit here, and returns a "warn" finding if it was in a loop.
   * That takes far less evidence than a stop. After a stop, it returns what `push` does.
   */
  cutOff(): StreamVerdict;
  /**
   * The byte at which a loop began that the text may be in: the one that `cutOff()` would name now,
   * or the one that was stopped. It clears when the repetition ends.
   */
  readonly suspectedFrom: number | undefined;
  /** The active finding. A warning clears when its repetition ends, a stop never. */
  readonly finding: StreamFinding | undefined;
  /** The UTF-8 bytes pushed so far. */
  readonly bytes: number;
  /** May be changed at any time; no history is lost. */
  mode: Mode;
  /** Frees the guard's memory. It may be called twice. */
  close(): void;
}

/** A long string is encoded this many code units at a time, so that memory stays bounded. */
const PIECE_UNITS = 16 * 1024;

const encoder = /* @__PURE__ */ new TextEncoder();

class Guard implements StreamGuard {
  readonly #slot: Slot;
  readonly #settings: Settings;
  readonly #callbacks: Callbacks;
  /** What a push that finds nothing returns: "continue", or the stop once it is enforced. */
  #standing: StreamVerdict = CONTINUE;
  /** The first half of a surrogate pair whose second has yet to come. */
  #halfPair = "";
  #stop: StreamFinding | undefined;
  #warnings: StreamFinding[] = [];
  /** Makes what every further push throws, once the slot is gone. */
  #failure: (() => unknown) | undefined;

  constructor(settings: Settings) {
    this.#settings = settings;
    this.#callbacks = new Callbacks(settings);
    this.#slot = new Slot(settings);
  }

  push(chunk: string | Uint8Array): StreamVerdict {
    if (typeof chunk === "string" && this.#halfPair === "" && this.#slot.writeShort(chunk)) {
      const found = this.#slot.isDue ? this.#advance() : undefined;
      return found ? this.#verdict(found) : this.#standing;
    }
    return this.#pushAny(chunk);
  }

  /** Apart from `push`, which is then small enough to be inlined into the caller's loop. */
  #pushAny(chunk: string | Uint8Array): StreamVerdict {
    if (this.#failure) throw this.#failure();
    if (typeof chunk === "string") return this.#verdict(this.#pushText(chunk));
    if (isTypedArray(chunk, "Uint8Array")) return this.#verdict(this.#pushBytes(chunk));
    throw new LoopbrakeError(
      "BAD_CHUNK",
      `push() takes a string or a Uint8Array, not ${describe(chunk)}`,
    );
  }

  cutOff(): StreamVerdict {
    if (this.#failure) throw this.#failure();
    const found = this.#ask((slot) => slot.cutOff());
    return this.#verdict(found && this.#report(found));
  }

  get suspectedFrom(): number | undefined {
    const stop = this.#stop;
    if (stop) return stop.rule === "pass-budget" ? undefined : stop.evidence.start;
    return this.#failure ? undefined : this.#ask((slot) => slot.suspectedFrom());
  }

  get finding(): StreamFinding | undefined {
    if (this.#stop) return this.#stop;
    this.#dropEndedWarnings();
    return this.#warnings.at(-1);
  }

  get bytes(): number {
    return this.#slot.length;
  }

  get mode(): Mode {
    return this.#settings.mode;
  }

  set mode(mode: Mode) {
    this.#settings.mode = checkMode(mode);
    if (mode === "enforce" && this.#stop?.enforced === false) {
      this.#stop = { ...this.#stop, enforced: true };
    }
    this.#standing = (mode === "enforce" && this.#stop) || CONTINUE;
  }

  close(): void {
    this.#fail(() => new LoopbrakeError("CLOSED", "A guard was used after close()"));
  }

  [Symbol.dispose](): void {
    this.close();
  }

  #fail(failure: () => unknown): void {
    this.#failure = failure;
    this.#slot.close();
  }

  #verdict(found: StreamFinding | undefined): StreamVerdict {
    return this.#callbacks.finish(found?.enforced && !this.#stop ? found : this.#standing);
  }

  #pushText(text: string): StreamFinding | undefined {
    let strongest: StreamFinding | undefined;
    for (let at = 0; at < text.length && !this.#failure; at += PIECE_UNITS) {
      const piece = this.#halfPair + text.slice(at, at + PIECE_UNITS);
      const splitsPair = (piece.charCodeAt(piece.length - 1) & 0xfc00) === 0xd800;
      this.#halfPair = splitsPair ? piece.slice(-1) : "";
      strongest = this.#write(encoder.encode(splitsPair ? piece.slice(0, -1) : piece), strongest);
    }
    return strongest;
  }

  #pushBytes(bytes: Uint8Array): StreamFinding | undefined {
    if (this.#halfPair === "" || !bytes.length) return this.#write(bytes);
    const loneSurrogate = encoder.encode(this.#halfPair);
    this.#halfPair = "";
    return this.#write(bytes, this.#write(loneSurrogate));
  }

  #write(bytes: Uint8Array, earlier?: StreamFinding): StreamFinding | undefined {
    let strongest = earlier;
    // `onFinding` may close the guard.
    for (let at = 0; at < bytes.length && !this.#failure; ) {
      at = this.#slot.write(bytes, at);
      const found = this.#slot.isDue ? this.#advance() : undefined;
      if (found) strongest = stronger(strongest, found);
    }
    return strongest;
  }

  #advance(): StreamFinding | undefined {
    let found: KernelFinding[] | undefined;
    try {
      found = this.#slot.advance();
    } catch (trap) {
      throw this.#endWith(trap);
    }
    return found && this.#report(found);
  }

  #ask<T>(call: (slot: Slot) => T): T {
    try {
      return call(this.#slot);
    } catch (trap) {
      throw this.#endWith(trap);
    }
  }

  /** A call that fails leaves the slot half way through something, so it ends the guard. */
  #endWith(trap: unknown): unknown {
    const error = explain(trap);
    this.#fail(() => error);
    return error;
  }

  /** Records every finding before telling of any, since `onFinding` may call back. */
  #report(found: KernelFinding[]): StreamFinding {
    const callbacks = this.#callbacks;
    const enforced = this.#settings.mode === "enforce";
    // Field by field: a spread gives each finding a shape of its own, which slows the caller's
    // every later look at `.action`.
    const findings = found.map(({ rule, action, message, feedback, evidence }) =>
      callbacks.reword({ rule, action, message, feedback, evidence, enforced } as StreamFinding),
    );
    const strongest = findings.reduce(stronger);
    if (strongest.action === "stop") {
      this.#stop = strongest;
      if (strongest.enforced) this.#standing = strongest;
    } else {
      this.#warnings.push(...findings);
      this.#dropEndedWarnings();
    }
    for (const finding of findings) callbacks.onFinding(finding);
    return strongest;
  }

  #dropEndedWarnings(): void {
    if (this.#failure) this.#warnings = [];
    this.#warnings = this.#warnings.filter(({ evidence }) => this.#slot.isWarning(evidence.start));
  }
}

/** Starts guarding one stream. Call `close()` when the stream ends. */
export function createStreamGuard(options?: Options): StreamGuard {
  return new Guard(resolveOptions(options));
}
