import { fileURLToPath } from "node:url";
import { runnerImport } from "vite";

const presets = fileURLToPath(new URL("../src/core/stream-presets.ts", import.meta.url));
const { STREAM_PRESETS, limitFor } = (await runnerImport(presets)).module;

const { limits, off } = STREAM_PRESETS.balanced;
const isLimit = (name) => name !== "maxPeriodBytes" && name !== "growthPercent";

/** The limits of `balanced`, as `rule.setting`: bytes, copies, rows and caps. */
export const LIMITS = Object.entries(limits)
  .filter(([rule]) => !off.includes(rule))
  .flatMap(([rule, settings]) =>
    Object.keys(settings)
      .filter(isLimit)
      .map((name) => `${rule}.${name}`),
  );

/** `rules` for text, with each of those times `scaleOf(limit)`. */
export function scaledRules(scaleOf) {
  const rules = {};
  for (const limit of LIMITS) {
    const [rule, name] = limit.split(".");
    rules[rule] ??= {};
    rules[rule][name] = Math.max(
      2,
      Math.floor(limitFor("text", limits[rule][name]) * scaleOf(limit)),
    );
  }
  return rules;
}
