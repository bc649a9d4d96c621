/** What a worker thread runs: the jobs of plan.ts, whose bytes it hands back without a copy. */
import Tinypool from "tinypool";
import { type Jobs, runJob } from "./plan.js";

export default async function work([name, job]: Parameters<typeof runJob<keyof Jobs>>) {
  const result = await runJob(name, job);
  const bytes = [result.rewritten?.body, "history" in result ? result.history : undefined];
  const movable: object = {
    [Tinypool.valueSymbol]: result,
    [Tinypool.transferableSymbol]: bytes.flatMap((each) => each?.buffer ?? []),
  };
  return Tinypool.move(movable as Parameters<typeof Tinypool.move>[0]);
}
