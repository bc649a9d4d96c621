import type { Entry } from "./format.js";

/** How coding agents wrap a command's output. Much of it differs on every run, and is dropped. */
const WRAPPERS = [
  // Codex
  /^(?:Chunk ID: .*\n)?(?:Wall time: .*\n)?(?:Exit code:|Process exited with code) (?<code>-?\d+)\n(?:[A-Z][\w ]+: .*\n)*Output:\n?/,
  // Gemini CLI
  /\nExit Code: (?<code>-?\d+)(?:\n(?:Signal|Background PIDs|Process Group PGID): .*)*$/,
  // Claude Code
  /^Exit code (?<code>-?\d+)\n?/,
  // mini-swe-agent
  /^<returncode>(?<code>-?\d+)<\/returncode>\n?/,
];

/** Moves an exit code out of a result's text, to where a host would have put it. */
export function withExitCode(entry: Entry): Entry {
  if (entry.kind !== "result" || typeof entry.output !== "string") return entry;
  for (const wrapper of WRAPPERS) {
    const code = wrapper.exec(entry.output)?.groups?.code;
    if (code)
      return { ...entry, output: entry.output.replace(wrapper, ""), exitCode: Number(code) };
  }
  return entry;
}

export const exitCodeOf = (value: unknown): number | undefined =>
  typeof value === "number" ? value : undefined;
