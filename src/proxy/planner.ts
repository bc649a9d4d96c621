import { createRequire } from "node:module";
import { availableParallelism } from "node:os";
import Tinypool from "tinypool";
import { type Body, copyOf, lengthOf } from "./body.js";
import { type Jobs, runJob } from "./plan.js";
import { LARGE_BODY_BYTES, MiB } from "./settings.js";

/** Twice this much history took 34 ms to replay in a process that had just started. */
const INLINE_BYTES = 8 * 1024;
const IDLE_THREAD_MS = 60_000;

/** A thread whose heap is past this after a job is replaced, which frees its garbage at once. */
const MAX_HEAP_BYTES = 128 * MiB;

/** Large bodies have one thread: no others wait behind them, and only one is parsed at a time. */
const THREADS = { ordinary: Math.min(4, availableParallelism()), large: 1 };

/** Runs the jobs of plan.ts where they stall no stream: all but the smallest in worker threads. */
export class Planner {
  readonly #pools: Partial<Record<keyof typeof THREADS, Tinypool>> = {};
  readonly #onError: (error: Error) => void;

  /** `onError` hears of a thread that failed between jobs. */
  constructor(onError: (error: Error) => void) {
    this.#onError = onError;
  }

  async run<Name extends keyof Jobs>(
    name: Name,
    job: Omit<Jobs[Name]["job"], "body">,
    body: Body,
  ): Promise<Jobs[Name]["result"]> {
    const bytes = lengthOf(body);
    const withBody = (whole: Uint8Array) => ({ ...job, body: whole }) as Jobs[Name]["job"];
    if (bytes <= INLINE_BYTES) return runJob(name, withBody(Buffer.concat(body)));
    const pool = this.#pool(bytes > LARGE_BODY_BYTES ? "large" : "ordinary");
    // A copy, so that the request can still be sent if the thread dies.
    const copy = await copyOf(body);
    return pool.run([name, withBody(copy)], { transferList: [copy.buffer] as never });
  }

  async close(): Promise<void> {
    await Promise.all(Object.values(this.#pools).map((pool) => pool.destroy()));
  }

  #pool(size: keyof typeof THREADS): Tinypool {
    this.#pools[size] ??= new Tinypool({
      filename: createRequire(import.meta.url).resolve("#proxy-worker"),
      minThreads: 1,
      maxThreads: THREADS[size],
      idleTimeout: IDLE_THREAD_MS,
      maxMemoryLimitBeforeRecycle: MAX_HEAP_BYTES,
      // A thread that waits on an atomic never gets to collect its garbage.
      useAtomics: false,
    }).on("error", this.#onError);
    return this.#pools[size];
  }
}
