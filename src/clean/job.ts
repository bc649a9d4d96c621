import type { Options } from "../core/options.js";
import type { Ending } from "../transcripts/ending.js";
import type { CleanTotals } from "./totals.js";

/** How to clean a file, and where to tell of it. */
export interface CleanJob {
  options: Options;
  /** Takes the file for plain text, whatever it looks like. */
  text?: boolean;
  /** The path to a row's text. */
  field?: string;
  drop?: boolean;
  /** The field in which to give each row's share of loop. */
  score?: string;
  /** For a text that does not say how it ended. */
  ending?: Ending;
  maxRowBytes?: number;
  totals: CleanTotals;
  onProblem(message: string, line?: number): void;
}
