import { existsSync } from "node:fs";
import { type Command, Option } from "commander";
import { commandSelector } from "../agent/read/selector.js";
import { allow, configFor, lastHalt, undoAllow } from "../hook/allow.js";
import { blame, say } from "./hook-terminal.js";
import { readOptions } from "./options.js";

const NAME_IT = "Name the command: loopbrake hook allow COMMAND";

/** What to spare, where, and what to call it. */
function subjectOf(command: string) {
  if (command) return { selector: commandSelector(command), file: configFor("."), name: command };
  const last = lastHalt(".");
  if (!last) throw new Error(`the hook has halted nothing in this project. ${NAME_IT}`);
  const { selector, call } = last.halt;
  if (!selector)
    throw new Error(`the last halt has no call on record that could be allowed. ${NAME_IT}`);
  return { selector, file: last.file, name: call };
}

async function runAllow(command: string, calls: string): Promise<void> {
  if (!/^[1-9]\d{0,3}$/.test(calls))
    throw new Error(`--calls ${calls}: write a number from 1 to 9999`);
  const { selector, file, name } = subjectOf(command);
  // The hook would guard nothing under a config with a fault, so this is the time to name it.
  if (existsSync(file)) readOptions({ config: file });
  await allow(file, selector, Number(calls)).catch(blame(file));
  say(
    `Allowed ${calls} times a turn: ${name}`,
    `It is in ${file}. To take it back: loopbrake hook allow --undo`,
  );
}

async function runUndo(command: string): Promise<void> {
  const file = configFor(".");
  const isMeant = (key: string) => !command || key === command || key === commandSelector(command);
  const selector = await undoAllow(file, isMeant).catch(blame(file));
  if (!selector)
    throw new Error(`${file} ${command ? `does not allow ${command}` : "allows nothing"}`);
  say(`No longer allowed: ${selector}`);
}

export function defineAllow(hook: Command): void {
  hook
    .command("allow")
    .description("let a command repeat in this project; with none, the call behind the last halt")
    .argument("[command...]", "as the agent runs it; put it in quotes if it has flags")
    .option("--calls <n>", "how often in a turn, before the usual limits apply", "100")
    .addOption(
      new Option("--undo", "take it back; with no command, the last one").conflicts("calls"),
    )
    .action((words: string[], { undo, calls }: { undo?: boolean; calls: string }) => {
      const command = words.join(" ").trim();
      if (words.length > 0 && !command) throw new Error(`the command is empty. ${NAME_IT}`);
      return undo ? runUndo(command) : runAllow(command, calls);
    });
}
