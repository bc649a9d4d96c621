#!/usr/bin/env node
import { CLIENTS } from "../clients/index.js";
import { runHook } from "./hook-call.js";

const args = process.argv.slice(2);
const [command, name, ...flags] = args;
const client = command === "hook" && CLIENTS.find((known) => known.name === name);

// A hook runs around every tool call, so it loads nothing that it does not need.
if (client && !flags.includes("--help") && !flags.includes("-h")) runHook(client, flags);
else import("./program.js").then(({ runProgram }) => runProgram(args));
