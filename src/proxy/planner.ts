import { createRequire } from "node:module";
import { availableParallelism } from "node:os";
import { Piscina } from "piscina";
import { type Body, copyOf, lengthOf } from "./body.js";
import { type JobResult, type Jobs, runJob } from "./plan.js";
import { LARGE_BODY_BYTES, MiB } from "./settings.js";

/** Twice this much history took 34 ms to replay in a process that had just started. */
const INLINE_BYTES = 8 * 1024;
const IDLE_THREAD_MS = 60_000;
/** A body leaves several times its size as garbage. After one over this, its thread is ended. */
const LAST_JOB_BYTES = 16 * MiB;

/** Large bodies have one thread: no others wait behind them, and only one is parsed at a time. */
const THREADS = { ordinary: Math.min(4, availableParallelism()), large: 1 };
type Size = keyof typeof THREADS;

const THREAD_DIED = {
  failed: { code: "thread_died", message: "the thread that read the request died" },
};

/** Runs the jobs of plan.ts where they stall no stream: all but the smallest in worker threads. */
export class Planner {
  readonly #pools = new Map<Size, Piscina>();
  readonly #onError: (error: Error) => void;
  /** Large bodies wait here, and not in their pool, so that only one at a time has a copy. */
  #largeJobs: Promise<unknown> = Promise.resolve();

  /** `onError` hears of a thread that failed between jobs, or could not be ended. */
  constructor(onError: (error: Error) => void) {
    this.#onError = onError;
  }

  /**
   * A large job whose `signal` is aborted before its turn is skipped. One that has begun runs on:
   * a thread cannot be ended inside `JSON.parse`, so the next would be parsed beside it.
   */
  async run<Name extends keyof Jobs>(
    name: Name,
    job: Omit<Jobs[Name]["job"], "body">,
    body: Body,
    signal: AbortSignal,
  ): Promise<JobResult<Name>> {
    const bytes = lengthOf(body);
    const withBody = (whole: Uint8Array) => ({ ...job, body: whole }) as Jobs[Name]["job"];
    if (bytes <= INLINE_BYTES) return runJob(name, withBody(Buffer.concat(body)));
    const runIn = async (size: Size): Promise<JobResult<Name>> => {
      signal.throwIfAborted();
      // A copy, so that the request can still be sent if the thread dies.
      const copy = await copyOf(body);
      signal.throwIfAborted();
      const pool = this.#pools.get(size) ?? this.#open(size);
      try {
        return await pool.run([name, withBody(copy)], { transferList: [copy.buffer] });
      } catch {
        signal.throwIfAborted();
        return THREAD_DIED;
      }
    };
    if (bytes <= LARGE_BODY_BYTES) return runIn("ordinary");
    const result = this.#largeJobs.then(() => runIn("large"));
    const tidy = async () => {
      if (bytes > LAST_JOB_BYTES) await this.#drop("large").catch(this.#onError);
    };
    this.#largeJobs = result.then(tidy, () => {});
    return result;
  }

  /**
   * Fails the jobs at once, and ends each thread when any parse in it is over.
   * Abort the jobs first, or one that waits starts another thread.
   */
  async endThreads(): Promise<void> {
    await Promise.all([...this.#pools.keys()].map((size) => this.#drop(size))).catch(this.#onError);
  }

  #open(size: Size): Piscina {
    const pool = new Piscina({
      filename: createRequire(import.meta.url).resolve("#proxy-worker"),
      minThreads: 1,
      maxThreads: THREADS[size],
      idleTimeout: IDLE_THREAD_MS,
      // A thread that waits on an atomic never gets to collect its garbage.
      atomics: "disabled",
    });
    // A pool replaces a thread that dies, but not one that dies as it starts: its jobs would hang.
    const dropIfEmpty = () => {
      if (this.#pools.get(size) === pool && pool.threads.length === 0) void this.#drop(size);
    };
    pool.on("error", this.#onError).on("workerDestroy", () => setImmediate(dropIfEmpty));
    this.#pools.set(size, pool);
    return pool;
  }

  /** Rejects the jobs that wait. The next job opens a new pool. */
  async #drop(size: Size): Promise<void> {
    const pool = this.#pools.get(size);
    this.#pools.delete(size);
    await pool?.destroy();
  }
}
