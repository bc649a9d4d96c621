import type { StepRef } from "../../core/agent-evidence.js";
import type { CallPrint } from "../read/call.js";
import type { ErrorPrint } from "../read/failure.js";
import type { Output } from "../read/output.js";
import type { Gain } from "./gain.js";
import type { FileWrite, Recall, Since } from "./recall.js";

/** Why a call may rightly be made many times over: it waits for something, or it presses a key. */
export type Pace = "wait" | "key";

/** A call with its result: plain JSON, with no content but `sample` and `write.path`. */
export interface Step {
  call: CallPrint;
  ref: StepRef;
  /** Fingerprints of the output; the masked one covers the exit code too. */
  raw: string;
  masked: string;
  gain: Gain;
  newArgs: boolean;
  /** Whether the output is an answer or a receipt, and not content. */
  short: boolean;
  /** Whether the output shows a page or a screen. */
  screen: boolean;
  pace?: Pace;
  /** Whether it let time pass, or found once more that a job is not done. */
  waits?: boolean;
  write?: FileWrite;
  failed: boolean;
  /** Absent when the failure came with a screen, which says better what became of the action. */
  error?: ErrorPrint;
  /** Whether it failed, and yet showed new content beside its error. */
  advanced?: boolean;
  /** Whether it is a new item that was refused by name, or in a batch that has had success. */
  refusedItem?: boolean;
  /** Whether it failed again after an action had shown that something changed. */
  afterChange?: boolean;
  /** Whether its output had a line that the run had not seen. */
  showedNews?: boolean;
  /** Whether it went over old ground, even if its gain excuses that. */
  retraced?: boolean;
  /** Whether the host did not see its result. */
  unseen?: boolean;
  /** Whether it is a repeat that a person asked for, or allowed. */
  excused?: boolean;
  /** Few are ever quoted, so it is cut to an excerpt only when it is quoted or kept. */
  sample?: string;
}

/** A step whose `gain` is so far only what its arguments add, and what it is judged on. */
export interface StepReading {
  step: Step;
  args: unknown;
  output: Output;
  recall: Recall;
  since: Since;
}
