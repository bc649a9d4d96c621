/** Hands options and a prompt to the kernel. */
import { isRecord } from "../core/checks.js";
import type { Settings } from "../core/options.js";
import { attempt, loadKernel, writeInput } from "./instance.js";

/** The kernel reads no more bytes than this of each end of a prompt, so no more characters either. */
const PROMPT_END_BYTES = 128 * 1024;

const encoder = /* @__PURE__ */ new TextEncoder();

function toJson(value: unknown): string {
  if (isRecord(value)) return "{}";
  if (typeof value === "string") return JSON.stringify(value);
  // A large number would otherwise be written with an exponent.
  return `${Number.isInteger(value) ? BigInt(value as number) : value}`;
}

/** Sets an option, and then each field of it. */
export function setOption(config: number, name: string, value: unknown): void {
  if (value === undefined) return;
  const [nameBytes, valueBytes] = [encoder.encode(name), encoder.encode(toJson(value))];
  writeInput(nameBytes, valueBytes);
  loadKernel().setOption(config, nameBytes.length, valueBytes.length);
  if (!isRecord(value)) return;
  for (const [key, inner] of Object.entries(value)) setOption(config, `${name}.${key}`, inner);
}

/** Opens a stream or a sequence with these settings. */
export function withConfig(settings: Settings, open: (config: number) => number): number {
  const kernel = loadKernel(settings.wasm);
  const { preset, channel, redact, rules } = settings;
  return attempt(() => {
    const config = kernel.openConfig();
    try {
      if (preset !== "balanced") setOption(config, "preset", preset);
      if (channel !== "text") setOption(config, "channel", channel);
      if (redact) setOption(config, "redact", redact);
      for (const rule in rules) setOption(config, `rules.${rule}`, rules[rule]);
      return open(config);
    } finally {
      kernel.closeConfig(config);
    }
  });
}

/** Makes it the next call's input, and returns its length. */
export function writePrompt(prompt: string): number {
  const isLong = prompt.length > 2 * PROMPT_END_BYTES;
  const ends = isLong
    ? prompt.slice(0, PROMPT_END_BYTES) + prompt.slice(-PROMPT_END_BYTES)
    : prompt;
  return ends ? writeInput(encoder.encode(ends)) : 0;
}
