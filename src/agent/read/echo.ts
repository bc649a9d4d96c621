// A result often quotes its call, as in `No hits for "…"`. The quotation is no news.

import { PROGRESS } from "../../core/agent-presets.js";
import { serialize } from "../serialize.js";
import { hashLines } from "./lines.js";

/** Enough for a header and a footer. The bounds keep the work on huge arguments small. */
const MAX_ECHOES = 16;
const MAX_LINES = 8;

/** The strings and numbers in a call's arguments that a result might quote, the longest first. */
export function echoesOf(args: unknown): string[] {
  const echoes: string[] = [];
  const keep = (text: string) => {
    const quotable = text.length >= PROGRESS.echoChars || /\d/.test(text);
    if (quotable && echoes.length < MAX_ECHOES) echoes.push(text);
  };
  serialize(args, keep, keep);
  return echoes.sort((a, b) => b.length - a.length);
}

export const withoutEchoes = (text: string, echoes: string[]): string =>
  echoes.reduce((rest, echo) => rest.replaceAll(echo, ""), text);

/** For the first lines that quote the call: from each one's hash, to its hash without the quotation. */
export function unquotedLines(text: string, echoes: string[]): Map<number, number> {
  const hashes = new Map<number, number>();
  for (const line of text.split("\n")) {
    if (!echoes.some((echo) => line.includes(echo))) continue;
    const [quoted, bare] = [line, `${withoutEchoes(line, echoes)}…`].map(
      (each) => hashLines(each).lines[0],
    );
    if (quoted && bare && hashes.set(quoted, bare).size >= MAX_LINES) break;
  }
  return hashes;
}
