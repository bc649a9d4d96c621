// A file that keeps returning to contents it had before. Trying something new and undoing it is
// ordinary work, so a new content starts that file's count again.

import type { StepRef } from "../../core/agent-evidence.js";
import { CAPS } from "../../core/agent-presets.js";
import { append, plural } from "../util.js";
import { type AttemptRule, type RuleTally, withStep } from "./rule.js";

const ladder = { warn: "warnReverts", stop: "stopReverts" } as const;

export const revert: AttemptRule<"revert", { file: number; count: number; steps: StepRef[] }[]> = {
  name: "revert",
  initial: [],

  next(last, attempt) {
    let files = last;
    let most: RuleTally<"revert"> | undefined;
    for (const { write } of attempt.steps) {
      if (write?.file === undefined || write.effect === "unchanged") continue;
      const { file, path } = write;
      files = files.filter((entry) => entry.file !== file);
      if (write.effect === "changed") continue;

      const before = last.find((entry) => entry.file === file);
      const count = (before?.count ?? 0) + 1;
      const steps = withStep(before?.steps ?? [], attempt.ref);
      files = append(files, { file, count, steps }, CAPS.files);
      if (most && most.count >= count) continue;
      const observed = () =>
        `A file has gone back to an earlier content ${plural(count, "time")} in a row.`;
      most = { count, ladder, steps, sample: path, observed, details: { file: path } };
    }
    return [files, most];
  },
};
