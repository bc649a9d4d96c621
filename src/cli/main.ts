#!/usr/bin/env node
import nodeModule from "node:module";
import { cacheFolder } from "../files/folders.js";
import type * as HookCall from "./hook-call.js";

const args = process.argv.slice(2);

const FOR_PEOPLE = ["install", "uninstall", "status", "log", "allow", "help"];

/** A hook runs around every tool call, so it has a bundle of its own, and never loads commander. */
function startHookCall([command, name = "help", ...flags]: string[]): boolean {
  if (command !== "hook" || FOR_PEOPLE.includes(name)) return false;
  if (args.includes("--help") || args.includes("-h")) return false;
  // From Node 22 on, which checks what it reads back.
  (nodeModule as { enableCompileCache?(folder: string): void }).enableCompileCache?.(cacheFolder());
  const hook: typeof HookCall = nodeModule.createRequire(import.meta.url)("./hook.cjs");
  const client = hook.clientNamed(name);
  if (client) hook.run(client, flags);
  return client !== undefined;
}

if (!startHookCall(args)) import("./program.js").then(({ runProgram }) => runProgram(args));
