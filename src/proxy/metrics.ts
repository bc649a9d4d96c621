import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";

/** A client may name any model, and Prometheus pays for each name. */
const MAX_MODELS = 100;

/** From 512 bytes to 512 KiB. */
const STOP_BUCKETS = Array.from({ length: 11 }, (_, at) => 512 * 2 ** at);

export type Load = Record<"active" | "queued", () => number>;

/** What `/metrics` serves. */
export class Metrics {
  readonly registry = new Registry();
  readonly requests = this.#counter("requests", "Requests that have ended.", [
    "protocol",
    "outcome",
    "model",
  ]);
  readonly findings = this.#counter("findings", "Findings of either guard.", [
    "rule",
    "action",
    "enforced",
    "model",
  ]);
  readonly rescues = this.#counter("rescues", "Second requests after a stop.", [
    "outcome",
    "model",
  ]);
  readonly cutOffs = this.#counter("cut_offs", "Loops that a token limit ended.", ["model"]);
  readonly reloads = this.#counter("reloads", "Readings of the config file on SIGHUP.", [
    "outcome",
  ]);
  readonly stopBytes = new Histogram({
    name: "loopbrake_stop_bytes",
    help: "How many bytes of its text a lane had reached at a stop.",
    labelNames: ["enforced", "model"],
    buckets: STOP_BUCKETS,
    registers: [this.registry],
  });
  readonly invalidEvents = this.#counter("invalid_events", "Upstream events that were not JSON.");
  readonly guardFailures = this.#counter("guard_failures", "Times that traffic went on unguarded.");
  readonly retries = this.#counter("upstream_retries", "Requests sent again on a new connection.");
  readonly droppedLines = this.#counter("dropped_log_lines", "Lines dropped for a slow reader.");
  readonly #models = new Set<string>();

  constructor({ active, queued }: Load) {
    this.#gauge("active_requests", "Requests in progress.", active);
    this.#gauge("queued_requests", "Requests that wait for room for their bodies.", queued);
    collectDefaultMetrics({ register: this.registry });
  }

  /** A request that was refused may have made its model up, so it takes none of the names. */
  modelLabel(model: string | undefined, refused = false): { model?: string } {
    if (model === undefined) return {};
    if (!refused && this.#models.size < MAX_MODELS) this.#models.add(model);
    return { model: this.#models.has(model) ? model : "other" };
  }

  #gauge(name: string, help: string, read: () => number): void {
    const gauge: Gauge = new Gauge({
      name: `loopbrake_${name}`,
      help,
      registers: [this.registry],
      collect: () => gauge.set(read()),
    });
  }

  #counter<Label extends string>(name: string, help: string, labelNames: Label[] = []) {
    const registers = [this.registry];
    return new Counter({ name: `loopbrake_${name}_total`, help, labelNames, registers });
  }
}
