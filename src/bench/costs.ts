/** What guarding a text costs on this machine, in each way that a guard can be fed. */
import type { Options } from "../core/options.js";
import type { StreamFinding } from "../core/verdict.js";
import { createStreamGuard } from "../stream/guard.js";
import { createTokenGuard } from "../tokens/guard.js";

export const TOKEN_CHARS = 4;
export const BATCH_ROWS = 64;

const ROUNDS = 9;
const ROUND_MS = 20;

export interface Costs {
  tokens: number;
  /** A stopped guard does no more work, so the text is measured only as far as this. */
  stop: StreamFinding | undefined;
  /** A token's cost. `floor` only copies it into a buffer. */
  nanoseconds: Record<"floor" | "strings" | "bulk" | "ids", number>;
}

/** The median nanoseconds of each task. Tasks take turns, so a busy moment hits them alike. */
function time(tasks: (() => void)[]): number[] {
  const rounds = Array.from({ length: ROUNDS }, () =>
    tasks.map((task) => {
      const start = performance.now();
      let runs = 0;
      for (; performance.now() - start < ROUND_MS; runs++) task();
      return ((performance.now() - start) * 1e6) / Math.max(runs, 1);
    }),
  );
  return tasks.map(
    (_, at) => rounds.map((round) => round[at] as number).sort((a, b) => a - b)[ROUNDS >> 1] ?? 0,
  );
}

/** Pushes chunks into a new guard until it stops. */
function guardAll(chunks: (string | Uint8Array)[], options: Options) {
  const guard = createStreamGuard(options);
  let pushed = 0;
  while (pushed < chunks.length && guard.push(chunks[pushed++] as string).action !== "stop");
  const { finding } = guard;
  guard.close();
  return { pushed, stop: finding?.action === "stop" ? finding : undefined };
}

export function measureCosts(text: string, given: Options): Costs {
  const options: Options = { ...given, mode: "enforce" };
  const slices = text.match(new RegExp(`.{1,${TOKEN_CHARS}}`, "gsu")) ?? [];
  const { pushed, stop } = guardAll(slices, options);
  // Through JSON, as a client gets them: flat strings, not slices of one long one.
  const tokens: string[] = JSON.parse(JSON.stringify(slices.slice(0, pushed)));
  const bytes = new TextEncoder().encode(tokens.join(""));

  const sink = new Uint8Array(bytes.length);
  function copy(): void {
    for (let index = 0, at = 0; index < tokens.length; index++) {
      const token = tokens[index] as string;
      for (let unit = 0; unit < token.length; unit++) sink[at++] = token.charCodeAt(unit);
    }
  }

  const vocabulary = [...new Set(tokens)];
  const idOf = new Map(vocabulary.map((token, id) => [token, id]));
  const ids = Uint32Array.from(tokens, (token) => idOf.get(token) as number);
  const batch = createTokenGuard({ ...options, vocabulary });
  function decode(): void {
    const sequences = Uint32Array.from({ length: BATCH_ROWS }, () => batch.open());
    const step = new Uint32Array(BATCH_ROWS);
    for (const id of ids) batch.step(sequences, step.fill(id));
    for (const sequence of sequences) batch.release(sequence);
  }

  const tasks = [copy, () => guardAll(tokens, options), () => guardAll([bytes], options), decode];
  const [floor = 0, strings = 0, bulk = 0, rows = 0] = time(tasks).map((ns) => ns / pushed);
  batch.close();
  return { tokens: pushed, stop, nanoseconds: { floor, strings, bulk, ids: rows / BATCH_ROWS } };
}
