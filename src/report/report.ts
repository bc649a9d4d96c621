import type { RunResult } from "../scan/result.js";
import type { Scanned } from "../scan/scan.js";
import type { Summary } from "../scan/summary.js";
import type { Trace } from "../scan/trace.js";
import type { Problem } from "../transcripts/records.js";
import { detailsOf, type RunDetails } from "./details.js";
import { renderList } from "./list.js";
import { renderPage, type ScanSetup } from "./page.js";
import { Shortlist, wasteOf } from "./waste.js";

// What a browser opens without strain. Past these, the least wasteful runs give way.
const MAX_RUNS = 50_000;
const MAX_DETAIL_BYTES = 32 * 1024 * 1024;

const MAX_SKIPPED = 1000;

/** Gathers a scan of any length, in bounded memory, into one page. */
export class ScanReport {
  readonly #setup: ScanSetup;
  readonly #all: boolean;
  readonly #runs = new Shortlist<{ run: RunResult; order: number }>(MAX_RUNS);
  /** Kept apart from the runs, since a trace comes before its run's relatives are known. */
  readonly #details = new Shortlist<[RunResult, RunDetails]>(MAX_DETAIL_BYTES);
  readonly #skipped = { total: 0, first: [] as Problem[] };
  #total = 0;

  /** Only with `all` does the page hold any text of a run that has no finding. */
  constructor(setup: ScanSetup, all: boolean) {
    this.#setup = setup;
    this.#all = all;
  }

  readonly addTrace = (run: RunResult, trace: Trace): void => {
    if (run.findings.length === 0 && !this.#all) return;
    const waste = wasteOf(run);
    if (!this.#details.wants(waste)) return;
    const details = detailsOf(run, trace);
    if (details) this.#details.add([run, details], waste, details.packed.length);
  };

  add(scanned: Scanned): void {
    if ("run" in scanned) {
      this.#runs.add({ run: scanned.run, order: this.#total++ }, wasteOf(scanned.run));
    } else if ("skipped" in scanned && this.#skipped.total++ < MAX_SKIPPED) {
      this.#skipped.first.push(scanned.skipped);
    }
  }

  render(summary: Summary, problems: Problem[]): string {
    return renderPage({
      summary,
      ...this.#setup,
      problems: { total: summary.problems, first: problems },
      skipped: this.#skipped,
      list: renderList(this.#runs.items(), new Map(this.#details.items()), this.#total),
    });
  }
}
