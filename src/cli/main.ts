#!/usr/bin/env node
import { createRequire } from "node:module";
import { printable } from "./terminal.js";

interface Command {
  summary: string;
  /** Loaded on demand, so that one command never pays for another's imports. */
  load(): Promise<{ run(args: string[]): Promise<number> }>;
}

const COMMANDS = new Map<string, Command>(
  Object.entries({
    scan: {
      summary: "find loops in saved generations and agent runs",
      load: () => import("./scan.js"),
    },
    proxy: {
      summary: "guard a server with no change to its clients",
      load: () => import("./proxy.js"),
    },
    calibrate: { summary: "choose limits on your own data", load: () => import("./calibrate.js") },
  }),
);

const EXIT_ERROR = 2;

const HELP = `Usage: loopbrake COMMAND [OPTIONS]

Notices when a language model or an agent is going in circles.

Commands:
${[...COMMANDS].map(([name, { summary }]) => `  ${name.padEnd(11)}${summary}\n`).join("")}
Options:
  -h, --help     show this help, or a command's: loopbrake COMMAND --help
  -v, --version  show the version
`;

async function main([name, ...args]: string[]): Promise<number> {
  if (name === undefined) {
    process.stderr.write(HELP);
    return EXIT_ERROR;
  }
  if (name === "help" && args[0] !== undefined) return main([args[0], "--help"]);
  if (name === "help" || name === "--help" || name === "-h") {
    process.stdout.write(HELP);
    return 0;
  }
  if (name === "--version" || name === "-v") {
    process.stdout.write(`${createRequire(import.meta.url)("loopbrake/package.json").version}\n`);
    return 0;
  }
  const command = COMMANDS.get(name);
  if (command) return (await command.load()).run(args);
  throw new Error(`"${name}" is not a command; choose from ${[...COMMANDS.keys()].join(", ")}`);
}

function fail(error: unknown): void {
  const message = error instanceof Error ? error.message : String(error);
  process.stderr.write(`loopbrake: ${message.split("\n").map(printable).join("\n")}\n`);
  process.exitCode = EXIT_ERROR;
}

// A reader that leaves early, as `head` does, is no error: the command still ends with its own code.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") fail(error);
});
process.stderr.on("error", () => {});

// Node's own code for a crash is 1, which here means that a loop was found.
process.on("uncaughtException", (error) => {
  fail(error);
  process.exit();
});

main(process.argv.slice(2)).then((code) => {
  process.exitCode ??= code;
}, fail);
