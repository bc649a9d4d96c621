import { type Finding, halts, isStreamFinding } from "../core/verdict.js";
import type { Delta } from "../protocols/protocol.js";
import type { RescueResult } from "../reply/delivery.js";
import type { Ending } from "../transcripts/ending.js";
import { Dumps, type OpenDump, type Stop } from "./dumps.js";
import type { Exchange } from "./exchange.js";
import { asFailure, type Cause, causeOf, type Failure, type FailureCode } from "./failure.js";
import { type Load, Metrics } from "./metrics.js";
import { identityOf, withoutText } from "./recorded.js";
import type { ProxySettings } from "./settings.js";

export type RequestOutcome = "passed" | "guarded" | "stopped" | "rescued" | "halted" | FailureCode;

/** What a finding was made from. */
interface Material extends Pick<Stop, "lane" | "prompt" | "history"> {
  lanes?: Delta[];
  /** The finding names a loop that the token limit ended. */
  cutOff?: boolean;
}

/** Low limits make a finding of every few bytes. Past these, only a stop is logged. */
const MAX_LOGGED_FINDINGS = 100;

/** Tells the operator what happened: the log, the metrics and the dumps. */
export class Reporter {
  readonly metrics: Metrics;
  readonly #settings: ProxySettings;
  readonly #dumps: Dumps | undefined;
  /** The dumps of replies that run on past their stop, since they are only observed. */
  readonly #observed = new WeakMap<Exchange, OpenDump>();
  readonly #logged = new WeakMap<Exchange, number>();

  constructor(settings: ProxySettings, load: Load) {
    this.#settings = settings;
    this.#dumps = settings.dumpDir === undefined ? undefined : new Dumps(settings.dumpDir);
    this.metrics = new Metrics(load);
  }

  log(event: string, details?: object): void {
    const record = { time: new Date().toISOString(), event, ...details };
    if (this.#settings.log(record) === false) this.metrics.droppedLines.inc();
  }

  ended(exchange: Exchange, outcome: RequestOutcome): void {
    const protocol = exchange.protocol?.name ?? "other";
    this.metrics.requests.inc({ protocol, outcome, ...this.#modelOf(exchange) });
  }

  failed(exchange: Exchange, failure: Failure): void {
    this.ended(exchange, failure.code);
    if (failure.code !== "client_left") this.#logAbout(exchange, "failure", causeOf(failure));
  }

  rescue(exchange: Exchange, { error, ...result }: RescueResult): void {
    const code = error ? asFailure(error).code : undefined;
    this.metrics.rescues.inc({ outcome: result.outcome, ...this.#modelOf(exchange) });
    this.#logAbout(exchange, "rescue", { ...result, code });
  }

  unguarded(exchange: Exchange, cause: Cause): void {
    this.metrics.guardFailures.inc();
    this.#logAbout(exchange, "unguarded", cause);
  }

  finding(exchange: Exchange, finding: Finding, { cutOff, ...material }: Material): void {
    const { rule, action, enforced, message } = finding;
    const labels = { enforced: String(enforced), ...this.#modelOf(exchange) };
    this.metrics.findings.inc({ rule, action, ...labels });
    if (cutOff) this.metrics.cutOffs.inc(this.#modelOf(exchange));
    if (halts(finding) && isStreamFinding(finding)) {
      this.metrics.stopBytes.observe(labels, finding.evidence.offset);
    }
    const logged = this.#logged.get(exchange) ?? 0;
    // An observed reply goes on, and may meet a stop in any number of lanes.
    const most = halts(finding) ? 2 * MAX_LOGGED_FINDINGS : MAX_LOGGED_FINDINGS;
    if (logged >= most) return;
    this.#logged.set(exchange, logged + 1);
    const dump = halts(finding) ? this.#dump(exchange, finding, material) : undefined;
    const evidence = this.#settings.logText ? finding.evidence : withoutText(finding.evidence);
    const found = { lane: material.lane, rule, action, enforced, message, evidence };
    this.#logAbout(exchange, "finding", { ...found, cutOff: cutOff || undefined, dump });
  }

  /** A reply is over, however it went. `ending` is how the upstream ended it, if it did. */
  replyEnded(exchange: Exchange, lanes: Delta[], ending: Ending = "broken"): void {
    this.#observed.get(exchange)?.finish({ ...this.#kept(lanes), ending });
  }

  /** Resolves when every dump is on disk. */
  async flush(): Promise<void> {
    await this.#dumps?.flush();
  }

  #logAbout(exchange: Exchange, event: string, details: object): void {
    this.log(event, { ...identityOf(exchange), ...details });
  }

  #modelOf({ model, response: { statusCode } }: Exchange) {
    return this.metrics.modelLabel(model, statusCode >= 400 && statusCode < 500);
  }

  /** Returns the path of the stop's dump. An observed reply has one, however many lanes loop. */
  #dump(exchange: Exchange, finding: Finding, { lanes = [], ...material }: Material) {
    const dump =
      this.#observed.get(exchange) ??
      this.#dumps?.open({ ...identityOf(exchange), finding, ...material }, (error) =>
        this.#logAbout(exchange, "dump_failed", causeOf(error)),
      );
    if (dump && !finding.enforced && isStreamFinding(finding)) this.#observed.set(exchange, dump);
    else dump?.finish({ ...this.#kept(lanes), ending: "stopped" });
    return dump?.file;
  }

  #kept(lanes: Delta[]) {
    const chars = lanes.reduce((sum, { text }) => sum + text.length, 0);
    return { lanes, clipped: chars >= this.#settings.maxBodyBytes || undefined };
  }
}
