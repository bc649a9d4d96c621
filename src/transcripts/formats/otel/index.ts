/** OpenTelemetry traces in OTLP JSON. Each agent in a trace is a run. */
import { addRun, type Entry, type Format, type RecordPlace, type RunSink } from "../../format.js";
import { missingFromCalls, shortfallOf } from "./content.js";
import { entriesOf } from "./entries.js";
import { operationOf } from "./operation.js";
import { spansOf } from "./otlp.js";
import { type Actor, SpanTree } from "./trace.js";

const isStep = ({ kind }: Entry): boolean => kind === "call" || kind === "result";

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

function addTrace(output: RunSink, id: string, actors: Actor[], place: RecordPlace): void {
  const keyOf = (actorId?: string) =>
    actorId === undefined || actors.length === 1 ? undefined : `otel:${id}/${actorId}`;
  const missing = new Set<string>();
  for (const actor of actors) {
    const recorded = entriesOf(actor);
    const attribute = missingFromCalls(actor, recorded);
    if (attribute) missing.add(attribute);
    const entries = attribute ? recorded.filter((entry) => !isStep(entry)) : recorded;
    if (!entries.some((entry) => entry.kind === "text" || isStep(entry))) continue;
    const generations = actor.executions.length === 0 ? generationsIn(entries) : undefined;
    const kind = generations ? "generation" : "agent";
    const keys = { key: keyOf(actor.id), parentKey: keyOf(actor.parentId) };
    for (const run of generations ?? [entries]) {
      addRun(output, { kind, format: "otel", id, ...keys }, run, place);
    }
  }
  const shortfall = shortfallOf(actors, [...missing]);
  if (shortfall) output[shortfall.level](`trace ${id} ${shortfall.message}`, place);
}

export const otel: Format = {
  matches: (record) => Array.isArray(record.resourceSpans),
  // A collector may write all three signals to one file.
  accepts: (record) => "resourceLogs" in record || "resourceMetrics" in record,
  createReader(output) {
    const traces = new Map<string, { trace: SpanTree; place: RecordPlace }>();
    return {
      add(record) {
        for (const span of spansOf(record)) {
          const found = traces.get(span.traceId) ?? { trace: new SpanTree(), place: output.place };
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
