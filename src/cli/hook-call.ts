/** `loopbrake hook CLIENT`, as a client runs it. It never exits with 2, which blocks the tool. */
import { readFileSync, writeSync } from "node:fs";
import type { Client } from "../clients/index.js";
import { attempt } from "../files/errors.js";
import { callHook } from "../hook/call.js";
import { readHookFlags } from "./hook-flags.js";

export { clientNamed } from "../clients/index.js";

// `process.stdin` and `console` would load Node's sockets, for a tenth of a call's time.
const [STDIN, STDOUT, STDERR] = [0, 1, 2];

export async function run(client: Client, args: string[]): Promise<void> {
  // Trimming drops the byte-order mark that PowerShell adds.
  const input = attempt(() => JSON.parse(readFileSync(STDIN, "utf8").trim()));
  const { output, problem } = await callHook(client, input, (folder) =>
    readHookFlags(args, folder),
  );
  for (const json of [output].flat().map((line) => JSON.stringify(line))) {
    // A client that has stopped listening is no error.
    if (json !== "{}") attempt(() => writeSync(STDOUT, `${json}\n`));
  }
  if (problem) attempt(() => writeSync(STDERR, `${problem}\n`));
}
