/** OpenTelemetry traces in OTLP JSON. Each agent in a trace is a run. */
import { addRun, type Entry, type Format, type Output, type Place } from "../../format.js";
import { entriesOf } from "./entries.js";
import { operationOf } from "./operation.js";
import { spansOf } from "./otlp.js";
import { type Actor, Trace } from "./trace.js";

const isStep = ({ kind }: Entry): boolean => kind === "call" || kind === "result";

/** Calls without their arguments or their results would all look alike, and so look stuck. */
function unrecordedOfCalls({ executions }: Actor, entries: Entry[]): string | undefined {
  const succeeded = executions.filter(({ error }) => error === undefined);
  const hasArgs = entries.some((entry) => entry.kind === "call" && entry.args !== undefined);
  const hasResults =
    succeeded.some(({ result }) => result !== undefined) ||
    entries.some((entry) => entry.kind === "result" && !entry.isError && entry.output !== "");
  if (executions.length > 0 && !hasArgs) return "gen_ai.tool.call.arguments";
  return succeeded.length > 0 && !hasResults ? "gen_ai.tool.call.result" : undefined;
}

/** Passes with no tool and no conversation between them are generations, each with its prompt. */
function generationsIn(entries: Entry[]): Entry[][] | undefined {
  const generations: Entry[][] = [];
  let prompt: Entry[] = [];
  for (const entry of entries) {
    if (entry.kind === "user" || entry.kind === "prompt")
      prompt = [{ kind: "prompt", text: entry.text }];
    else if (entry.kind === "pass") generations.push(prompt.splice(0));
    else if (entry.kind === "text" && generations.length > 0) generations.at(-1)?.push(entry);
    else return undefined;
  }
  return generations;
}

function addTrace(output: Output, id: string, actors: Actor[], place: Place): void {
  const lacking = new Set<string>();
  const keyOf = (actorId?: string) =>
    actorId === undefined || actors.length === 1 ? undefined : `otel:${id}/${actorId}`;
  let hasText = false;
  let hasRun = false;
  for (const actor of actors) {
    const all = entriesOf(actor);
    const unrecorded = unrecordedOfCalls(actor, all);
    if (unrecorded) lacking.add(unrecorded);
    const entries = unrecorded ? all.filter((entry) => !isStep(entry)) : all;
    hasText ||= [actor.invocation, ...actor.passes].some((exchange) => exchange?.output);
    if (!entries.some((entry) => entry.kind === "text" || isStep(entry))) continue;
    hasRun = true;
    const info = { format: "otel", id, key: keyOf(actor.id), parentKey: keyOf(actor.parentId) };
    const generations = actor.executions.length === 0 ? generationsIn(entries) : undefined;
    if (!generations) addRun(output, { kind: "agent", ...info }, entries, place);
    for (const each of generations ?? [])
      addRun(output, { kind: "generation", ...info }, each, place);
  }
  const passes = actors.flatMap((actor) => actor.passes);
  const without = (...names: string[]) =>
    `trace ${id} was recorded without content (no ${names.join(" or ")})`;
  if (passes.some(({ cutOff }) => cutOff)) {
    output.problem(
      `trace ${id} has gen_ai.output.messages that are cut off; raise the limit on an attribute's length`,
      place,
    );
  } else if (!hasRun && !hasText) {
    output.problem(
      `${without("gen_ai.output.messages", ...lacking)}, so it cannot be checked`,
      place,
    );
  } else if (lacking.size > 0) {
    output.problem(`${without(...lacking)}, so its calls cannot be checked`, place);
  } else if (passes.length > 0 && !hasText) {
    output.note(`trace ${id} has no gen_ai.output.messages, so only its calls were checked`, place);
  }
}

export const otel: Format = {
  matches: (record) => Array.isArray(record.resourceSpans),
  // A collector may write all three signals to one file.
  accepts: (record) => "resourceLogs" in record || "resourceMetrics" in record,
  createReader(output) {
    const traces = new Map<string, { trace: Trace; place: Place }>();
    return {
      add(record) {
        for (const span of spansOf(record)) {
          const found = traces.get(span.traceId) ?? { trace: new Trace(), place: output.place };
          traces.set(span.traceId, found);
          found.trace.add({ id: span.id, parentId: span.parentId, operation: operationOf(span) });
        }
      },
      end() {
        let withActors = 0;
        for (const [id, { trace, place }] of traces) {
          const actors = trace.actors();
          if (actors.length === 0) continue;
          withActors++;
          addTrace(output, id, actors, place);
        }
        if (withActors === 0)
          output.problem("the traces have no spans of a model, a tool or an agent");
      },
    };
  },
};
