/** Recording content is opt-in, and a trace without it must not pass for a clean one, or a stuck one. */
import type { Entry } from "../../format.js";
import type { Actor } from "./trace.js";

const OUTPUT = "gen_ai.output.messages";

/** The attribute without which an actor's calls would all look alike, if it is missing. */
export function missingFromCalls({ executions }: Actor, entries: Entry[]): string | undefined {
  const hasArgs = entries.some((entry) => entry.kind === "call" && entry.args !== undefined);
  if (executions.length > 0 && !hasArgs) return "gen_ai.tool.call.arguments";
  const succeeded = executions.filter(({ error }) => error === undefined);
  const hasResults =
    succeeded.some(({ result }) => result !== undefined) ||
    entries.some((entry) => entry.kind === "result" && !entry.isError && entry.output !== "");
  return succeeded.length > 0 && !hasResults ? "gen_ai.tool.call.result" : undefined;
}

interface Shortfall {
  level: "problem" | "note";
  message: string;
}

/** What kept a trace from being checked whole. `missing` is what `missingFromCalls` found. */
export function shortfallOf(actors: Actor[], missing: string[]): Shortfall | undefined {
  const problem = (message: string): Shortfall => ({ level: "problem", message });
  const without = (names: string[]) => `was recorded without content (no ${names.join(" or ")})`;
  const passes = actors.flatMap((actor) => actor.passes);
  const hasOutput = [...passes, ...actors.map(({ invocation }) => invocation)].some(
    (exchange) => exchange?.output,
  );
  const hasCalls = missing.length === 0 && actors.some(({ executions }) => executions.length > 0);
  if (passes.some(({ cutOff }) => cutOff)) {
    return problem(`has ${OUTPUT} that are cut off; raise the limit on an attribute's length`);
  }
  if (!hasOutput && !hasCalls) {
    return problem(`${without([OUTPUT, ...missing])}, so it cannot be checked`);
  }
  if (missing.length > 0) return problem(`${without(missing)}, so its calls cannot be checked`);
  if (hasOutput || passes.length === 0) return undefined;
  return { level: "note", message: `has no ${OUTPUT}, so only its calls were checked` };
}
