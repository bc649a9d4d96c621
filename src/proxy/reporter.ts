import { rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Counter, collectDefaultMetrics, Gauge, Registry } from "prom-client";
import { type Finding, halts } from "../core/verdict.js";
import { DUMP_FORMAT, DUMP_VERSION, type Dump } from "./dump.js";
import type { Exchange } from "./exchange.js";
import type { Failure, FailureCode } from "./failure.js";
import type { ProxySettings } from "./settings.js";

export type Outcome = "passed" | "guarded" | "stopped" | "halted" | FailureCode;

/** What a finding was made from. */
type Material = Partial<Pick<Dump, "lane" | "lanes" | "history">>;

/** All that is ever recorded of a request: no header and no query, which is where credentials go. */
const describe = ({ id, protocol, path, model }: Exchange) => ({
  request: id,
  protocol: protocol?.name,
  path: protocol && path,
  model,
});

const explain = (error: unknown) => {
  const { code, message } = error as NodeJS.ErrnoException;
  return { code, message };
};

/** Tells the operator what happened: the log, the metrics and the dumps. */
export class Reporter {
  readonly registry = new Registry();
  readonly #settings: ProxySettings;
  readonly #writes = new Set<Promise<void>>();
  readonly #requests = this.#counter(
    "requests",
    "Requests that have ended.",
    "protocol",
    "outcome",
  );
  readonly #findings = this.#counter(
    "findings",
    "Findings of either guard.",
    "rule",
    "action",
    "enforced",
  );
  readonly #invalidEvents = this.#counter("invalid_events", "Upstream events that were not JSON.");
  readonly #guardFailures = this.#counter(
    "guard_failures",
    "Times that traffic went on unguarded.",
  );
  #dumps = 0;

  constructor(settings: ProxySettings, countActive: () => number) {
    this.#settings = settings;
    const active: Gauge = new Gauge({
      name: "loopbrake_active_requests",
      help: "Requests in progress.",
      registers: [this.registry],
      collect: () => active.set(countActive()),
    });
    collectDefaultMetrics({ register: this.registry });
  }

  log(event: string, details?: object): void {
    this.#settings.log({ time: new Date().toISOString(), event, ...details });
  }

  ended(exchange: Exchange, outcome: Outcome): void {
    this.#requests.inc({ protocol: exchange.protocol?.name ?? "other", outcome });
  }

  failed(exchange: Exchange, failure: Failure): void {
    this.ended(exchange, failure.code);
    if (failure.code !== "client_left")
      this.log("failure", { ...describe(exchange), ...explain(failure) });
  }

  invalidEvent(): void {
    this.#invalidEvents.inc();
  }

  unguarded(exchange: Exchange, error: unknown): void {
    this.#guardFailures.inc();
    this.log("unguarded", { ...describe(exchange), ...explain(error) });
  }

  finding(exchange: Exchange, finding: Finding, material: Material): void {
    const { rule, action, enforced, message, evidence } = finding;
    this.#findings.inc({ rule, action, enforced: String(enforced) });
    const dump = halts(finding) ? this.#dump(exchange, finding, material) : undefined;
    const { lane } = material;
    this.log("finding", {
      ...describe(exchange),
      lane,
      rule,
      action,
      enforced,
      message,
      evidence,
      dump,
    });
  }

  /** Resolves when every dump is on disk. */
  async flush(): Promise<void> {
    await Promise.all(this.#writes);
  }

  /** Starts to write a dump, and returns its path. */
  #dump(
    exchange: Exchange,
    finding: Finding,
    { lane, lanes = [], history }: Material,
  ): string | undefined {
    const { dumpDir, options } = this.#settings;
    const { id, protocol, path, model } = exchange;
    if (dumpDir === undefined || !protocol) return undefined;
    const time = new Date().toISOString();
    const dump: Dump = {
      ...{ format: DUMP_FORMAT, version: DUMP_VERSION, time, request: id },
      ...{ protocol: protocol.name, path, model, finding, lane, lanes },
      history: options.redact ? undefined : history,
    };
    const file = join(dumpDir, `${time.replace(/[-:.]/g, "")}-${id}-${++this.#dumps}.json`);
    const write = save(file, dump)
      .catch((error) => this.log("dump_failed", { ...describe(exchange), ...explain(error) }))
      .finally(() => this.#writes.delete(write));
    this.#writes.add(write);
    return file;
  }

  #counter<Label extends string>(
    name: string,
    help: string,
    ...labelNames: Label[]
  ): Counter<Label> {
    return new Counter({
      name: `loopbrake_${name}_total`,
      help,
      labelNames,
      registers: [this.registry],
    });
  }
}

/** A dump holds users' text, so only its owner may read it; and no one sees half of one. */
async function save(file: string, dump: Dump): Promise<void> {
  await writeFile(`${file}.part`, `${JSON.stringify(dump)}\n`, { mode: 0o600 });
  await rename(`${file}.part`, file);
}
