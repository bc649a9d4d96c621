import { once } from "node:events";

/** Waits for a slow reader, so that output never piles up in memory. */
export async function print(output: string | Uint8Array): Promise<void> {
  if (process.stdout.write(output) || process.stdout.errored) return;
  await once(process.stdout, "drain").catch(() => {});
}
