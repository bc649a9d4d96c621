/** `loopbrake hook CLIENT`, as a client runs it. It always exits with 0: 2 would block the tool. */
import { readFileSync } from "node:fs";
import type { Client } from "../clients/index.js";
import { callHook } from "../hook/call.js";
import { readHookFlags } from "./hook-flags.js";

function readInput(): unknown {
  try {
    // `process.stdin` would load Node's sockets, for a tenth of the call's time.
    return JSON.parse(new TextDecoder().decode(readFileSync(0)));
  } catch {
    return undefined;
  }
}

export async function runHook(client: Client, args: string[]): Promise<void> {
  const { output, problem } = await callHook(client, readInput(), () => readHookFlags(args));
  const json = JSON.stringify(output);
  if (problem) console.error(problem);
  if (json !== "{}") console.log(json);
}
