import { Callbacks } from "../core/callbacks.js";
import { badOption, checkKeys, isRecord, isTypedArray } from "../core/checks.js";
import { describe, LoopbrakeError } from "../core/errors.js";
import { forStream, type Options, resolveOptions, type Settings } from "../core/options.js";
import { CONTINUE, type Finding } from "../core/verdict.js";
import { Batch, type Markers } from "../kernel/batch.js";
import { explain, takeFindings } from "../kernel/instance.js";
import { packVocabulary, type Vocabulary } from "./vocabulary.js";

export interface TokenGuardOptions extends Options {
  vocabulary: Vocabulary;
  /** Default: the tokens spelt `<think>` and `</think>`, or as other model families do. */
  markers?: Markers;
  /** How many of a sequence's latest tokens `rollback` can take back. Default 0. */
  maxRollbackTokens?: number;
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
  /** Says that a sequence hit its token limit. Returns a "warn" finding if it was in a loop. */
  cutOff(sequence: number): TokenFinding | { readonly action: "continue" };
  /** The byte of its present lane at which a loop began that a sequence may be in. */
  suspectedFrom(sequence: number): number | undefined;
  /** Starts a sequence that has had the same tokens as another, and returns its number. */
  clone(sequence: number): number;
  /** Takes back a sequence's last tokens, and with them any finding that they led to. */
  rollback(sequence: number, tokens: number): void;
  /** Frees a sequence's memory. Its number is then refused. */
  release(sequence: number): void;
  /** Frees the vocabulary and every sequence. It may be called twice. */
  close(): void;
}

const refusal = (message: string) => new LoopbrakeError("BAD_CHUNK", message);

/** A guard over a batch, which other guards may share. Each has sequences and options of its own. */
export class BatchGuard implements TokenGuard {
  readonly #settings: Settings;
  readonly #callbacks: Callbacks;
  #batch: Batch | undefined;
  /** What a step that threw could not return. The next one does. */
  #undelivered: Report[] = [];

  constructor(batch: Batch, settings: Settings) {
    this.#batch = batch;
    this.#settings = settings;
    this.#callbacks = new Callbacks(settings);
  }

  open(options: Pick<Options, "channel" | "prompt"> = {}): number {
    if (!isRecord(options as unknown)) throw badOption("options", "an object", options);
    checkKeys("open()", options, ["channel", "prompt"]);
    return this.#use("open").open(forStream(this.#settings, options));
  }

  step(sequences: Uint32Array, ids: Uint32Array): Report[] {
    const batch = this.#use("step");
    if (!(sequences instanceof Uint32Array && ids instanceof Uint32Array))
      checkArrays(sequences, ids);
    if (sequences.length !== ids.length) {
      throw refusal(`step() takes one id a row, not ${ids.length} for ${sequences.length} rows`);
    }
    let failure: unknown;
    try {
      if (!batch.step(sequences, ids) && this.#undelivered.length === 0) return [];
    } catch (trap) {
      failure = explain(trap);
      finishStep(batch, failure);
    }
    const reports = this.#undelivered;
    this.#tell((finding) => reports.push({ sequence: finding.evidence.sequence, finding }));
    if (failure) throw failure;
    return this.#undelivered.splice(0);
  }

  cutOff(sequence: number): TokenFinding | typeof CONTINUE {
    this.#use("cutOff", [sequence]).cutOff(sequence);
    let verdict: TokenFinding | typeof CONTINUE = CONTINUE;
    this.#tell((finding) => {
      verdict = finding;
    });
    return verdict;
  }

  suspectedFrom(sequence: number): number | undefined {
    return this.#use("suspectedFrom", [sequence]).suspectedFrom(sequence);
  }

  clone(sequence: number): number {
    return this.#use("clone", [sequence]).clone(sequence);
  }

  rollback(sequence: number, tokens: number): void {
    this.#use("rollback", [sequence, tokens]).rollback(sequence, tokens);
  }

  release(sequence: number): void {
    this.#use("release", [sequence]).release(sequence);
    this.#undelivered = this.#undelivered.filter((report) => report.sequence !== sequence);
  }

  close(): void {
    this.#batch?.close();
    this.#batch = undefined;
  }

  [Symbol.dispose](): void {
    this.close();
  }

  /** `numbers` are checked here, since WebAssembly would take anything for a 0. */
  #use(method: string, numbers?: number[]): Batch {
    if (!this.#batch) {
      throw new LoopbrakeError("CLOSED", `${method}() was called on a guard after close()`);
    }
    if (numbers) checkNumbers(method, numbers);
    return this.#batch;
  }

  /** Keeps the enforced findings before the caller hears of any, since `onFinding` may call back. */
  #tell(keep: (finding: TokenFinding) => void): void {
    const callbacks = this.#callbacks;
    const enforced = this.#settings.mode === "enforce";
    const findings = takeFindings().map((found) =>
      callbacks.reword({ ...found, enforced } as TokenFinding),
    );
    if (enforced) for (const finding of findings) keep(finding);
    for (const finding of findings) callbacks.onFinding(finding);
    callbacks.finish(undefined);
  }
}

/** A sequence that memory ran out in is given up. The other rows are still taken. */
function finishStep(batch: Batch, failure: unknown): void {
  if (!(failure instanceof LoopbrakeError && failure.code === "NO_MEMORY")) return;
  for (;;) {
    try {
      batch.resume();
      return;
    } catch (error) {
      if (!(error instanceof LoopbrakeError)) throw error;
    }
  }
}

function checkArrays(...arrays: unknown[]): void {
  for (const array of arrays) {
    if (!isTypedArray(array, "Uint32Array")) {
      throw refusal(`step() takes two Uint32Arrays, not ${describe(array)}`);
    }
  }
}

function checkNumbers(method: string, numbers: unknown[]): void {
  for (const number of numbers) {
    if (typeof number !== "number" || number >>> 0 !== number) {
      throw refusal(`${method}() takes whole numbers of 0 or more, not ${describe(number)}`);
    }
  }
}

/** Copies a vocabulary into the kernel, to guard any number of sequences of its ids. */
export function createTokenGuard(given: TokenGuardOptions): TokenGuard {
  if (!isRecord(given as unknown)) throw badOption("options", "an object with a vocabulary", given);
  const { vocabulary, markers, maxRollbackTokens, ...options } = given;
  const settings = resolveOptions(options);
  const { wasm } = settings;
  const batch = new Batch(packVocabulary(vocabulary), { markers, maxRollbackTokens, wasm });
  return new BatchGuard(batch, settings);
}
