// Reads a shell command as far as is needed to say what kind of call it is. Nothing is run.

import { isRecord } from "../../core/checks.js";
import { edges, words } from "../util.js";
import { type CallKind, PAUSE } from "./call.js";

const READERS = words(
  "grep egrep rg ag find fd cat head tail less ls tree wc nl sed awk cut sort uniq diff cmp stat file du df ps pwd which echo printf jq",
);
const GIT_READERS = words("status diff log show blame grep ls-files");
const WAITS = words("wait sleep watch");
const PREAMBLE = words("cd pushd export source set true");

/** Of each end: the middle of a longer command is nearly always a script or a file's content. */
const COMMAND_CHARS = 500;
const WRITES = /(?<![\d&=>-])>>? *(?!\/dev\/null)[\w./~$"']|\bsed +-\w{0,4}i| -(?:delete|exec)\b/;
const PREFIX = /^[!%(]|^(?:sudo|do) /;
const OVERWRITES = /^(?:cat|echo|printf)\b[^\n;&|>]*> *([\w./~-]+)/;
const PRESSES_KEY = /\b(?:xdotool key|tmux send-keys|input keyevent|pyautogui\.(?:press|scroll))\b/;

/** A list is an argument vector, often a shell and its script. */
export function commandIn(args: unknown): string | undefined {
  const given = isRecord(args) ? (args.command ?? args.cmd ?? args.script ?? args.content) : args;
  if (typeof given === "string") return given;
  if (!Array.isArray(given) || !given.every((word) => typeof word === "string")) return undefined;
  return commandIn(["-c", "-lc"].includes(given[1] ?? "") ? given[2] : given.join(" "));
}

const unquote = (command: string) => command.replace(/'[^']*'|"[^"]*"/g, "_");

/** The words of each program that does some of the command's work. */
const programsIn = (unquoted: string): string[][] =>
  unquoted
    .split(/&&|[|;\n]/)
    .map((part) => part.trim().replace(PREFIX, "").split(/\s+/))
    .filter(([program]) => program && !PREAMBLE.has(program) && !program.startsWith("#"));

const reads = ([program = "", verb = ""]: string[]) =>
  READERS.has(program) || (program === "git" && GIT_READERS.has(verb));

export function commandKind(whole: string): CallKind {
  const command = edges(whole, COMMAND_CHARS);
  const unquoted = unquote(command);
  const programs = programsIn(unquoted);
  if (programs.some(([program = ""]) => WAITS.has(program))) return PAUSE;
  if (PRESSES_KEY.test(command)) return { category: "action", manner: "key" };
  const path = programs.length === 1 ? programs[0]?.slice(1).at(-1) : undefined;
  if (WRITES.test(unquoted)) {
    const written = OVERWRITES.exec(unquoted)?.[1];
    if (written) return { category: "action", manner: "overwrite", path: written };
    const edits = programs[0]?.[0] === "sed";
    return edits ? { category: "action", manner: "edit", path } : { category: "action" };
  }
  return programs.every(reads) ? { category: "exploration", path } : { category: "action" };
}

/** What the commands of one batch have in common: the program, and their length. */
export function outlineOf(command: string): string {
  const [program = [], ...others] = programsIn(unquote(edges(command, COMMAND_CHARS)));
  return [program[0], program.length, others.length].join(" ");
}
