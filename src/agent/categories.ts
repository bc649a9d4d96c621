// Sorts a call into a category by the words of its tool's name, or a shell call by its command.

import { isRecord } from "../core/checks.js";

const words = (list: string) => new Set(list.split(" "));

/** The first word of a name that is in one of these decides, but a plan or a wait may come later. */
const PLAN = words("plan think thinking thought todo todos reflect hypothesis sequentialthinking");
const WAIT = words("wait sleep poll status watch await");
const ACTION = words(
  "write edit create update delete remove insert replace patch apply move rename copy set add append save send post put run exec execute install build commit click press type submit editor",
);
const EXPLORATION = words(
  "read get list ls search find grep glob view open cat fetch lookup query browse show describe inspect extract scroll goto screenshot",
);

const SHELL = words("bash sh zsh shell terminal powershell cmd command exec execute run");
const READERS = words(
  "cat head tail less ls tree find fd grep egrep rg ag wc nl sed awk cut sort uniq diff stat file du df ps pwd which echo printf jq",
);
const GIT_READERS = words("status diff log show blame grep ls-files");
const PREAMBLE = words("cd pushd export source set true");

/** Enough to judge a command by: past this it is nearly always a script or a file's content. */
const COMMAND_CHARS = 1000;
const WRITES = /(?<![\d&=>-])>>? *(?!\/dev\/null)[\w./~$"']|\bsed +-\w{0,4}i| -(?:delete|exec)\b/;

export interface Kind {
  category: string;
  /** Set for a shell call. */
  command?: string;
}

function commandCategory(command: string): string {
  const unquoted = command.replace(/'[^']*'|"[^"]*"/g, "_");
  const programs = unquoted
    .split(/&&|[|;\n]/)
    .map((part) =>
      part
        .trim()
        .replace(/^[!%(]|^(?:sudo|do) /, "")
        .split(/\s+/),
    )
    .filter(([program]) => program && !PREAMBLE.has(program) && !program.startsWith("#"));
  const reads = ([program = "", verb = ""]: string[]) =>
    READERS.has(program) || (program === "git" && GIT_READERS.has(verb));
  if (programs.some(([program = ""]) => WAIT.has(program))) return "wait";
  return programs.every(reads) && !WRITES.test(unquoted) ? "exploration" : "action";
}

/** A list is an argument vector, often a shell and its script. */
function commandIn(args: unknown): string | undefined {
  const given = isRecord(args) ? (args.command ?? args.cmd ?? args.script ?? args.content) : args;
  if (typeof given === "string") return given.slice(0, COMMAND_CHARS);
  if (!Array.isArray(given) || !given.every((word) => typeof word === "string")) return undefined;
  return commandIn(/^-l?c$/.test(given[1] ?? "") ? given[2] : given.slice(0, 16).join(" "));
}

export function classify(name: string, args: unknown): Kind {
  const parts = name
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .split(/[^a-z]+/);
  const has = (set: Set<string>) => parts.some((part) => set.has(part));
  const command = commandIn(args);
  if (has(SHELL) && command) return { category: commandCategory(command), command };
  if (has(PLAN)) return { category: "plan" };
  // An editor tool may take its verb as an argument.
  if (command && EXPLORATION.has(command)) return { category: "exploration" };
  const verb = parts.find((part) => ACTION.has(part) || EXPLORATION.has(part));
  if (verb && ACTION.has(verb)) return { category: "action" };
  // A tool such as `BashOutput` or `task_output` polls a job in the background.
  if (has(WAIT) || parts.at(-1) === "output") return { category: "wait" };
  return { category: verb ? "exploration" : "other" };
}
