/** Joins an agent's passes to the executions of the calls that they made. */
import type { CallEntry, HistoryEntry, ResultEntry } from "../../../conversation/history.js";
import type { Entry } from "../../format.js";
import type { Execution, SpanMessages } from "./operation.js";
import type { Actor } from "./trace.js";

/** Some SDKs round a span's start down to the millisecond, which makes neighbours overlap. */
const CLOCK_NANOSECONDS = 1_000_000n;

const isByModel = ({ kind }: HistoryEntry): boolean => kind === "text" || kind === "call";
const isCall = (entry: Entry): entry is CallEntry => entry.kind === "call";
const isResult = (entry: Entry): entry is ResultEntry => entry.kind === "result";

/** What an input holds after the model's own last words. */
const newsIn = ({ input }: SpanMessages): HistoryEntry[] =>
  input.slice(input.findLastIndex(isByModel) + 1);

/** The turn so far. It has steps if a loop's passes are each traced alone. */
function opening({ input }: SpanMessages): Entry[] {
  const turn = input.slice(
    Math.max(
      0,
      input.findLastIndex(({ kind }) => kind === "user"),
    ),
  );
  let round = 0;
  return turn.map((entry) => {
    if (!isByModel(entry)) round++;
    return isCall(entry) ? { ...entry, round: `earlier ${round}` } : entry;
  });
}

/** A request with none of the model's words is a fresh prompt from the program, not a person's answer. */
function resumption(pass: SpanMessages): Entry[] {
  const messages = newsIn(pass).filter((entry) => !isResult(entry));
  if (pass.input.some(isByModel)) return messages;
  return messages.flatMap((entry) => ("text" in entry ? { kind: "prompt", text: entry.text } : []));
}

function resultOf({ id, name, result, error }: Execution): ResultEntry {
  const isError = error === undefined ? undefined : true;
  return { kind: "result", id, name, output: result ?? error ?? "", isError };
}

/** Takes the earliest execution that can be the call's. Ids may be absent or reused. */
function claim(unclaimed: Set<Execution>, call: CallEntry): Execution | undefined {
  for (const execution of unclaimed) {
    const { id, name } = execution;
    if (id && call.id ? id !== call.id : name !== call.name) continue;
    unclaimed.delete(execution);
    return execution;
  }
  return undefined;
}

/** A call that no span ran, such as one to an unknown tool, is answered only in the next input. */
function passEntries(
  pass: SpanMessages,
  next: SpanMessages | undefined,
  unclaimed: Set<Execution>,
  round: number,
): Entry[] {
  const output = pass.output ?? [];
  const answers = next ? newsIn(next).filter(isResult) : [];
  const results = output.filter(isCall).flatMap((call, index) => {
    const execution = claim(unclaimed, call);
    const answer = call.id ? answers.find(({ id }) => id === call.id) : answers[index];
    if (!execution) return answer ?? [];
    const result = resultOf(execution);
    return { ...result, output: result.output === "" ? (answer?.output ?? "") : result.output };
  });
  return [
    { kind: "pass" },
    ...output.map((entry) => (isCall(entry) ? { ...entry, round } : entry)),
    ...results,
  ];
}

/** Executions that no recorded pass asked for. Those that overlap were issued together. */
function executionEntries(executions: Execution[]): [Execution, Entry[]][] {
  let [round, roundEnd] = [0, 0n];
  return executions.map((execution) => {
    const { id, name, args, start, end } = execution;
    if (start + CLOCK_NANOSECONDS >= roundEnd) round++;
    if (end > roundEnd) roundEnd = end;
    const call = { kind: "call", id, name, args, round: `alone ${round}` } as const;
    return [execution, [call, resultOf(execution)]];
  });
}

/** Where only the agent's own span was recorded, its output stands for its passes. */
function invocationEntries(invocation: SpanMessages, executions: Execution[]): Entry[] {
  const output = invocation.output ?? [];
  return [
    ...opening(invocation),
    ...executionEntries(executions).flatMap(([, entries]) => entries),
    { kind: "pass" },
    ...(executions.length > 0 ? output.filter(({ kind }) => kind === "text") : output),
  ];
}

export function entriesOf({ invocation, passes, executions }: Actor): Entry[] {
  if (invocation && passes.length === 0) return invocationEntries(invocation, executions);
  const unclaimed = new Set(executions);
  const ofPasses = passes.map((pass, index): [SpanMessages, Entry[]] => {
    const before = index === 0 ? opening(pass) : resumption(pass);
    return [pass, [...before, ...passEntries(pass, passes[index + 1], unclaimed, index)]];
  });
  return [...ofPasses, ...executionEntries([...unclaimed])]
    .sort(([a], [b]) => Number(a.start - b.start))
    .flatMap(([, entries]) => entries);
}
