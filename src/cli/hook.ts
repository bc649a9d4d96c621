import type { Command } from "commander";
import { CLIENTS } from "../clients/index.js";
import { defineAllow } from "./hook-allow.js";
import { addGuardFlags, defineInstall } from "./hook-install.js";
import { defineLog } from "./hook-log.js";
import { defineStatus } from "./hook-status.js";

export function define(command: Command): void {
  command
    .summary("guard a coding agent from its own hooks")
    .description("Warns, blocks and halts a coding agent that is going in circles.");
  for (const defineOne of [defineInstall, defineStatus, defineLog, defineAllow]) defineOne(command);
  // These are here for the help alone: main.ts runs them without commander.
  for (const { name, title } of CLIENTS) {
    addGuardFlags(command.command(name)).description(
      `what ${title} runs, with one event as JSON on standard input`,
    );
  }
}
