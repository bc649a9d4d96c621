/** The Agent Trajectory Interchange Format, version 1. */
import { dirname, resolve } from "node:path";
import { outputOf, textEntries, textOf, userEntries } from "../../conversation/history.js";
import { fields, idOf, items, type Json, string } from "../../json/read.js";
import {
  addRun,
  checkRoles,
  type Entry,
  type Format,
  identity,
  type RunInfo,
  type RunSink,
} from "../format.js";
import { withExitCode } from "../shell.js";

const SOURCES = ["system", "user", "agent"];

const resultsOf = (step: Json): Json[] => items(fields(step.observation).results).map(fields);

function stepEntries(step: Json, round: number): Entry[] {
  if (step.is_copied_context) return [];
  if (step.source === "user") return userEntries(step.message ?? "");
  if (fields(step.extra).context_management) return [{ kind: "compacted" }];
  if (step.source !== "agent") return [{ kind: "note", text: textOf(step.message) }];
  const calls = items(step.tool_calls).map(fields);
  return [
    { kind: "pass" },
    ...textEntries("reasoning", step.reasoning_content),
    ...textEntries("text", textOf(step.message)),
    ...calls.map((call): Entry => {
      const name = string(call.function_name);
      return { kind: "call", id: idOf(call.tool_call_id), name, args: call.arguments, round };
    }),
    ...resultsOf(step).map(({ source_call_id: id, content }) =>
      withExitCode({ kind: "result", id: idOf(id), output: outputOf(content) }),
    ),
  ];
}

const fileKey = (path: string): string => `atif:${path}`;

/** A sub-agent's trajectory is embedded in its parent's, or in a file that a result names. */
function addTrajectory(
  output: RunSink,
  trajectory: Json,
  keys: Pick<RunInfo, "key" | "parentKey">,
): void {
  const steps = items(trajectory.steps).map(fields);
  checkRoles(
    output,
    steps.map(({ source }) => source),
    SOURCES,
  );
  const paths = steps
    .flatMap(resultsOf)
    .flatMap((result) => items(result.subagent_trajectory_ref))
    .flatMap((reference) => string(fields(reference).trajectory_path) || []);
  for (const path of paths) output.include(path);
  const childKeys = paths.map((path) => fileKey(resolve(dirname(output.file), path)));
  const id = idOf(trajectory.trajectory_id ?? trajectory.session_id);
  const info = { kind: "agent", format: "atif", ...identity(trajectory), id, childKeys } as const;
  addRun(output, { ...info, ...keys }, steps.flatMap(stepEntries));
  items(trajectory.subagent_trajectories).forEach((child, index) => {
    addTrajectory(output, fields(child), { key: `${keys.key}/${index}`, parentKey: keys.key });
  });
}

export const atif: Format = {
  matches: (record) =>
    /^ATIF-v1\b/.test(string(record.schema_version)) && Array.isArray(record.steps),
  createReader(output) {
    const key = fileKey(resolve(output.file));
    let count = 0;
    return {
      add(record) {
        const hasChildren = items(record.subagent_trajectories).length > 0;
        if (count++ === 0) addTrajectory(output, record, { key });
        else addTrajectory(output, record, hasChildren ? { key: `${key}#${count}` } : {});
      },
    };
  },
};
