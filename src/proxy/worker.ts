/** What a worker thread runs: the jobs of plan.ts, whose bytes it hands back without a copy. */
import { move, transferableSymbol, valueSymbol } from "piscina";
import { type Jobs, runJob } from "./plan.js";

export default async function work([name, job]: Parameters<typeof runJob<keyof Jobs>>) {
  const result = await runJob(name, job);
  if ("failed" in result || "badOptions" in result) return result;
  const bytes = [result.rewritten?.body, "history" in result ? result.history : undefined];
  const movable: object = {
    [valueSymbol]: result,
    [transferableSymbol]: bytes.flatMap((each) => each?.buffer ?? []),
  };
  return move(movable as Parameters<typeof move>[0]);
}
