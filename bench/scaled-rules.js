import { fileURLToPath } from "node:url";
import { runnerImport } from "vite";

const presets = fileURLToPath(new URL("../src/core/stream-presets.ts", import.meta.url));
const { STREAM_PRESETS, limitFor } = (await runnerImport(presets)).module;

/** `rules` for text, with every limit of `balanced` times `scale`: bytes, copies, rows and caps. */
export function scaledRules(scale) {
  const { limits, off } = STREAM_PRESETS.balanced;
  const scaled = ([name, limit]) => [
    name,
    Math.max(2, Math.floor(limitFor("text", limit) * scale)),
  ];
  const isLimit = ([name]) => name !== "maxPeriodBytes" && name !== "growthPercent";
  return Object.fromEntries(
    Object.entries(limits)
      .filter(([rule]) => !off.includes(rule))
      .map(([rule, settings]) => [
        rule,
        Object.fromEntries(Object.entries(settings).filter(isLimit).map(scaled)),
      ]),
  );
}
