import { Callbacks } from "../core/callbacks.js";
import { badOption, checkKeys, isRecord, isTypedArray } from "../core/checks.js";
import { describe, LoopbrakeError } from "../core/errors.js";
import { forStream, type Options, resolveOptions, type Settings } from "../core/options.js";
import type { Channel } from "../core/stream-presets.js";
import type { Finding } from "../core/verdict.js";
import { Batch } from "../kernel/batch.js";
import { sightings } from "../kernel/instance.js";
import { toFindings } from "../stream/findings.js";
import { Sequence } from "./sequence.js";
import { type Markers, readVocabulary, type Vocabulary } from "./vocabulary.js";

export interface TokenGuardOptions extends Options {
  vocabulary: Vocabulary;
  /** Default: the tokens spelt `<think>` and `</think>`, or as other model families do. */
  markers?: Markers;
}

export type TokenFinding = Extract<Finding, { evidence: { offset: number } }> & {
  evidence: {
    sequence: number;
    /** Which of the sequence's tokens holds `offset`, counting from 0. */
    token: number;
  };
};

interface Report {
  sequence: number;
  finding: TokenFinding;
}

/** Watches the sequences that an engine decodes side by side. */
export interface TokenGuard extends Disposable {
  /** Starts a sequence, and returns its number. */
  open(options?: Pick<Options, "channel" | "prompt">): number;
  /** Takes one id for each row's sequence, and returns the findings in order: nearly always none. */
  step(sequences: Uint32Array, ids: Uint32Array): Report[];
  /** Frees a sequence's memory. Its number is then refused. */
  release(sequence: number): void;
  /** Frees the vocabulary and every sequence. It may be called twice. */
  close(): void;
}

const refusal = (message: string) => new LoopbrakeError("BAD_CHUNK", message);

class Guard implements TokenGuard {
  readonly #settings: Settings;
  readonly #callbacks: Callbacks;
  readonly #markers: Map<number, Channel>;
  readonly #size: number;
  readonly #sequences = new Map<number, Sequence>();
  #batch: Batch | undefined;
  /** What a step that threw could not return. The next one does. */
  #undelivered: Report[] = [];

  constructor({ vocabulary, markers, ...options }: TokenGuardOptions) {
    this.#settings = resolveOptions(options);
    this.#callbacks = new Callbacks(this.#settings);
    const read = readVocabulary(vocabulary, markers);
    this.#markers = read.markers;
    this.#size = read.lengths.length;
    this.#batch = new Batch(read, this.#settings);
  }

  open(options: Pick<Options, "channel" | "prompt"> = {}): number {
    if (!isRecord(options as unknown)) throw badOption("options", "an object", options);
    checkKeys("open()", options, ["channel", "prompt"]);
    const sequence = new Sequence(this.#open("open"), forStream(this.#settings, options));
    this.#sequences.set(sequence.number, sequence);
    return sequence.number;
  }

  step(sequences: Uint32Array, ids: Uint32Array): Report[] {
    const batch = this.#open("step");
    if (!(sequences instanceof Uint32Array && ids instanceof Uint32Array))
      checkArrays(sequences, ids);
    const count = ids.length;
    if (sequences.length !== count) {
      throw refusal(`step() takes one id a row, not ${count} for ${sequences.length} rows`);
    }
    batch.load(sequences, ids);

    let findings: TokenFinding[] | undefined;
    let failure: LoopbrakeError | undefined;
    for (let row = 0; row < count; row++) {
      try {
        row = batch.run(row, count);
        if (row < 0) failure = this.#refuse(sequences, ids, ~row);
        if (row < 0 || row === count) break;
        findings ??= [];
        findings.push(...this.#attend(batch, sequences[row] as number, ids[row] as number));
      } catch (cause) {
        row = batch.lastRow;
        failure = this.#abandon(sequences[row] as number, cause);
      }
    }
    const hasNews = findings || failure || this.#undelivered.length;
    return hasNews ? this.#deliver(findings, failure) : [];
  }

  release(number: number): void {
    this.#open("release");
    const sequence = this.#sequences.get(number);
    if (!sequence)
      throw refusal(`release() was given sequence ${describe(number)}, which is not open`);
    this.#sequences.delete(number);
    this.#undelivered = this.#undelivered.filter((report) => report.sequence !== number);
    sequence.release();
  }

  close(): void {
    this.#batch?.close();
    this.#batch = undefined;
    this.#sequences.clear();
  }

  [Symbol.dispose](): void {
    this.close();
  }

  #open(method: string): Batch {
    if (this.#batch) return this.#batch;
    throw new LoopbrakeError("CLOSED", `${method}() was called on a guard after close()`);
  }

  /** Deals with a row that the kernel paused after. */
  #attend(batch: Batch, number: number, id: number): TokenFinding[] {
    const sequence = this.#sequences.get(number) as Sequence;
    const channel = this.#markers.get(id);
    if (channel) sequence.takeMarker(id, channel);
    const place = { sequence: number, token: batch.countTokens(number) - 1 };
    return toFindings(sightings.splice(0), sequence.settings).map(
      (finding) => ({ ...finding, evidence: { ...finding.evidence, ...place } }) as TokenFinding,
    );
  }

  #abandon(number: number, cause: unknown): LoopbrakeError {
    if (!(cause instanceof LoopbrakeError)) throw cause;
    this.#sequences.get(number)?.abandon();
    return new LoopbrakeError(cause.code, `Sequence ${number}: ${cause.message}`, { cause });
  }

  #refuse(sequences: Uint32Array, ids: Uint32Array, row: number): LoopbrakeError {
    const sequence = sequences[row] as number;
    return refusal(
      this.#sequences.has(sequence)
        ? `row ${row} has the id ${ids[row]}, and the vocabulary ends at ${this.#size - 1}`
        : `row ${row} has the sequence ${sequence}, which is not open`,
    );
  }

  /** The caller's functions run only now, with every row taken, so they may call the guard. */
  #deliver(found: TokenFinding[] = [], failure?: LoopbrakeError): Report[] {
    const callbacks = this.#callbacks;
    const findings = found.map((finding) => callbacks.reword(finding));
    for (const finding of findings) {
      if (finding.enforced)
        this.#undelivered.push({ sequence: finding.evidence.sequence, finding });
    }
    for (const finding of findings) callbacks.onFinding(finding);
    callbacks.finish(undefined);
    if (failure) throw failure;
    return this.#undelivered.splice(0);
  }
}

function checkArrays(...arrays: unknown[]): void {
  for (const array of arrays) {
    if (!isTypedArray(array, "Uint32Array")) {
      throw refusal(`step() takes two Uint32Arrays, not ${describe(array)}`);
    }
  }
}

/** Copies a vocabulary into the kernel, to guard any number of sequences of its ids. */
export function createTokenGuard(options: TokenGuardOptions): TokenGuard {
  if (!isRecord(options as unknown))
    throw badOption("options", "an object with a vocabulary", options);
  return new Guard(options);
}
