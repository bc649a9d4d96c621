#!/usr/bin/env node
import { loadCompiled } from "./code-cache.js";
import type * as HookCall from "./hook-call.js";

const args = process.argv.slice(2);

/** A hook runs around every tool call, so it has a bundle of its own, and never loads commander. */
function startHookCall([command, name = "help", ...flags]: string[]): boolean {
  if (command !== "hook" || ["install", "uninstall", "help"].includes(name)) return false;
  if (args.includes("--help") || args.includes("-h")) return false;
  const hook = loadCompiled<typeof HookCall>(new URL("hook.cjs", import.meta.url));
  const client = hook.clientNamed(name);
  if (client) hook.run(client, flags);
  return client !== undefined;
}

if (!startHookCall(args)) import("./program.js").then(({ runProgram }) => runProgram(args));
