import { join } from "node:path";
import { type Finding, halts, isStreamFinding } from "../core/verdict.js";
import { replaceFile } from "../files/replace.js";
import { DUMP_FORMAT, DUMP_VERSION, type Dump } from "./dump.js";
import type { Exchange } from "./exchange.js";
import { type Cause, causeOf, type Failure, type FailureCode } from "./failure.js";
import { type Load, Metrics } from "./metrics.js";
import { identityOf, withoutText } from "./recorded.js";
import type { ProxySettings } from "./settings.js";

export type Outcome = "passed" | "guarded" | "stopped" | "rescued" | "halted" | FailureCode;

export interface RescueResult {
  /** `unanswered` is a second pass that looped, or ended with no answer. */
  outcome: "answered" | "unanswered" | "refused" | "failed";
  status?: number;
  code?: FailureCode;
}

/** What a finding was made from. */
interface Material extends Partial<Pick<Dump, "lane" | "lanes">> {
  /** A dump's `history`, as JSON. */
  history?: Uint8Array;
}

/** Low limits make a finding of every few bytes. Past these, only a request's ending is logged. */
const MAX_LOGGED_FINDINGS = 100;

/** Tells the operator what happened: the log, the metrics and the dumps. */
export class Reporter {
  readonly metrics: Metrics;
  readonly #settings: ProxySettings;
  readonly #writes = new Set<Promise<void>>();
  readonly #logged = new WeakMap<Exchange, number>();
  #dumps = 0;

  constructor(settings: ProxySettings, load: Load) {
    this.#settings = settings;
    this.metrics = new Metrics(load);
  }

  log(event: string, details?: object): void {
    const record = { time: new Date().toISOString(), event, ...details };
    if (this.#settings.log(record) === false) this.metrics.droppedLines.inc();
  }

  ended(exchange: Exchange, outcome: Outcome): void {
    const protocol = exchange.protocol?.name ?? "other";
    this.metrics.requests.inc({ protocol, outcome, ...this.#modelOf(exchange) });
  }

  failed(exchange: Exchange, failure: Failure): void {
    this.ended(exchange, failure.code);
    if (failure.code !== "client_left") this.#logAbout(exchange, "failure", causeOf(failure));
  }

  rescue(exchange: Exchange, result: RescueResult): void {
    this.metrics.rescues.inc({ outcome: result.outcome, ...this.#modelOf(exchange) });
    this.#logAbout(exchange, "rescue", { style: this.#settings.rescue, ...result });
  }

  unguarded(exchange: Exchange, cause: Cause): void {
    this.metrics.guardFailures.inc();
    this.#logAbout(exchange, "unguarded", cause);
  }

  finding(exchange: Exchange, finding: Finding, material: Material): void {
    const { rule, action, enforced, message } = finding;
    const labels = { enforced: String(enforced), ...this.#modelOf(exchange) };
    this.metrics.findings.inc({ rule, action, ...labels });
    if (halts(finding) && isStreamFinding(finding)) {
      this.metrics.stopBytes.observe(labels, finding.evidence.offset);
    }
    const logged = this.#logged.get(exchange) ?? 0;
    if (logged >= MAX_LOGGED_FINDINGS && !(enforced && halts(finding))) return;
    this.#logged.set(exchange, logged + 1);
    const dump = halts(finding) ? this.#dump(exchange, finding, material) : undefined;
    const evidence = this.#settings.logText ? finding.evidence : withoutText(finding.evidence);
    const { lane } = material;
    this.#logAbout(exchange, "finding", { lane, rule, action, enforced, message, evidence, dump });
  }

  /** Resolves when every dump is on disk. */
  async flush(): Promise<void> {
    await Promise.all(this.#writes);
  }

  #logAbout(exchange: Exchange, event: string, details: object): void {
    this.log(event, { ...identityOf(exchange), ...details });
  }

  #modelOf({ model, response: { statusCode } }: Exchange) {
    return this.metrics.modelLabel(model, statusCode >= 400 && statusCode < 500);
  }

  /** Starts to write a dump, and returns its path. */
  #dump(
    exchange: Exchange,
    finding: Finding,
    { lane, lanes = [], history }: Material,
  ): string | undefined {
    const { dumpDir } = this.#settings;
    if (dumpDir === undefined) return undefined;
    const time = new Date().toISOString();
    const dump: Dump = {
      ...{ format: DUMP_FORMAT, version: DUMP_VERSION, time },
      ...{ ...identityOf(exchange), finding, lane, lanes },
    };
    const file = join(
      dumpDir,
      `${time.replace(/[-:.]/g, "")}-${exchange.id}-${++this.#dumps}.json`,
    );
    const write = save(file, dump, history)
      .catch((error) => this.#logAbout(exchange, "dump_failed", causeOf(error)))
      .finally(() => this.#writes.delete(write));
    this.#writes.add(write);
    return file;
  }
}

/** A dump holds users' text, so only its owner may read it. */
function save(file: string, dump: Dump, history?: Uint8Array): Promise<void> {
  const json = JSON.stringify(dump);
  const parts = history ? [json.slice(0, -1), ',"history":', history, "}\n"] : [json, "\n"];
  return replaceFile(file, parts, { ownerOnly: true });
}
