// Decides whether a result is a failure, and picks out what is specific to its error.

import type { ToolResult } from "../../core/agent-options.js";
import { hash32 } from "../fingerprint.js";
import type { Output } from "./output.js";

/** Hashes, so that a guard holds no content. */
export interface ErrorPrint {
  code?: number;
  /** Of every file and line that the error names. */
  location?: number;
  words: number[];
  /** How many things are wrong: as the output counts them, or else its lines of error. */
  problems: number;
}

const MAX_LINES = 24;
const MAX_LINE_CHARS = 300;
const MAX_WORDS = 64;

/** A line that reports a failure wherever it stands in a command's output. */
const REPORT = new RegExp(
  [
    String.raw`^(?:E +|Uncaught |Caused by: )?[\w.]{0,80}(?:Error|Exception)(?: \[\w+\])?(?::|$)`,
    String.raw`^(?:Traceback \(most|Exception in thread|FAIL(?:ED|URE)?\b|--- FAIL|npm (?:ERR!|error)|\[?ERROR\b|E: |panic: |fatal: |Segmentation fault)`,
    String.raw`(?:^|: |- )(?:fatal )?[Ee]rror(?:\[\w+\]| [A-Z]+\d+)?: `,
    ": (?:command not found|not found$|No such file or directory|Permission denied|syntax error)",
    String.raw`\*\*\* .{0,80}Error \d|\b[Ee]xit(?:ed with)?[ _]?(?:[Cc]ode|status)"?:? ?[1-9]|<returncode>-?[1-9]`,
  ].join("|"),
  "m",
);

/** How a tool's own refusal begins. Later in the output, these words may be a file's content. */
const REFUSAL =
  /^\W{0,4}(?:tool_use_error|(?:\w{0,40}error|exception|fatal|failure)"?(?::(?!null|false|0|""|\[\])|>| \w)|failed\b|invalid \w|could not |cannot |unable to |usage: |permission denied|(?:HTTP\S{0,4} )?[45]\d\d (?:bad|unauth|forbid|not |too many|internal|service|gateway)|[\w./-]{1,40}: .{0,200}(?:no such file|permission denied|not found))|^\{.{0,200}"(?:is_?error":true|(?:success|ok)":false|status":"(?:error|fail))/i;

/** Within output known to be a failure: a line that says something about the cause. */
const CAUSE =
  /error\b|exception\b|\bfail|\bfatal|\bpanic|\bcannot |\bcould not |\bunable to |not found|no such |denied|refused|invalid|^E |^\S+\.\w+:\d+:\d+: /i;

const CODE =
  /\b(?:[A-Z]{1,4}\d{3,5}|E(?!RROR)[A-Z]{4,14}(?=[:,\]]| \d)|ERR_[A-Z_]{3,40}|Errno \d+|[45]\d\d(?= [A-Z][a-z]))\b/;
const PROBLEMS = /\b(\d{1,6}) (?:tests? |examples? )?(?:fail|errors?\b|problems?\b)/i;
const DIGEST = /[\da-f][\da-f-]{11,}/g;
const LOCATION = /\b\w{1,80}\.[a-z]{1,5}(?::|\(|", line )\d+/g;

/** How `grep`, `diff` and their like tell a fault from the answer "no". */
const TROUBLE = 2;
const CLOSED_PIPE = 141;
/** From here up, a shell's exit code says that the program could not run, or was killed. */
const SHELL_CODES = 126;

/** Many programs answer "no" or "they differ" with an exit code. */
function isAnswerByCode(exitCode: number, { printed }: Output, reading: boolean): boolean {
  if (exitCode >= SHELL_CODES) return exitCode === CLOSED_PIPE;
  const saysNo = /^\S+$/.test(printed) ? exitCode !== TROUBLE : reading && exitCode === 1;
  return saysNo && printed !== "" && !CAUSE.test(printed);
}

/** `reading` says that the output may be a file's content, in which an error is only text. */
export function hasFailed(result: ToolResult, output: Output, reading: boolean): boolean {
  const { isError, exitCode = isError === false ? undefined : output.exitCode } = result;
  if (exitCode) return !isAnswerByCode(exitCode, output, reading);
  if (isError) return true;
  if (exitCode === 0 || isError === false) return false;
  return REFUSAL.test(output.ends) || (!reading && REPORT.test(output.ends));
}

/** Whether it is a program's own report of a fault, which no waiting will mend. */
export const isLasting = ({ printed }: Output): boolean =>
  REPORT.test(printed) && !/connect|timed? ?out|unavailable/i.test(printed);

/** The lines that tell this error from another; failing that, how the output ends. */
export function causesIn(text: string): string[] {
  const lines = text.split("\n").map((line) => line.slice(0, MAX_LINE_CHARS));
  const causes = lines.filter((line) => CAUSE.test(line));
  return [...new Set(causes.length > 0 ? causes : lines.filter((line) => line.trim()))];
}

export function printError(causes: string[], text: string): ErrorPrint {
  const error = causes.slice(-MAX_LINES).join("\n");
  const code = CODE.exec(error)?.[0];
  // An exception names its place in the frames around it.
  const places = error.match(LOCATION) ?? text.match(LOCATION);
  const steady = error.toLowerCase().replace(DIGEST, "");
  const words = [...new Set(steady.match(/[\p{L}_][\p{L}\p{N}_]*/gu))].map(hash32);
  return {
    code: code ? hash32(code) : undefined,
    location: places ? hash32(places.join()) : undefined,
    words: words.sort((a, b) => a - b).slice(0, MAX_WORDS),
    problems: Number(PROBLEMS.exec(text)?.[1] ?? causes.length),
  };
}

/** The share of their words that two errors have in common. */
export function similarPercent(first: ErrorPrint, second: ErrorPrint): number {
  const shared = first.words.filter((word) => second.words.includes(word)).length;
  const all = first.words.length + second.words.length - shared;
  return all === 0 ? 100 : (100 * shared) / all;
}
