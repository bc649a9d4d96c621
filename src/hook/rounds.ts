/**
 * Works out which calls were issued together, which no client says of a call. Without that, six
 * searches that fail side by side would count as six attempts, and halt a healthy run.
 *
 * A round ends at its first result, since calls that run in parallel have all begun by then. Once
 * a client has reported the end of a round, only that ends one.
 */
import { fingerprint } from "../agent/fingerprint.js";
import type { HookCall } from "../clients/client.js";

const MAX_CALLS = 128;

interface Begun {
  id?: string;
  /** Of the name and the arguments. */
  print: string;
  /** Unset for a call that is an attempt of its own. */
  round?: number;
  /** Whether its result is still to come. */
  open: boolean;
  refused?: boolean;
}

/** Plain JSON, saved as it stands. */
export interface Ledger {
  round: number;
  ended: boolean;
  /** Whether the client has ever reported the end of a round. */
  reported: boolean;
  /** Whether the client has asked permission for a call since it was last trusted to. */
  asks?: boolean;
  calls: Begun[];
}

export const newLedger = (): Ledger => ({ round: 0, ended: true, reported: false, calls: [] });

const printOf = ({ name, args }: HookCall): string => fingerprint([name, args]);

export class Rounds {
  readonly #ledger: Ledger;

  constructor(ledger: Ledger) {
    this.#ledger = ledger;
  }

  /** Notes that a call has begun, and gives its round. */
  begin(call: HookCall): number | undefined {
    const ledger = this.#ledger;
    if (ledger.ended) ledger.round++;
    ledger.ended = false;
    const print = printOf(call);
    // A call made twice is a repeat, however close together the two come.
    const twin = ledger.calls.some(
      (begun) => begun.print === print && begun.round === ledger.round,
    );
    const round = twin ? undefined : ledger.round;
    ledger.calls = [...ledger.calls, { id: call.id, print, round, open: true }].slice(-MAX_CALLS);
    return round;
  }

  refuse(call: HookCall): void {
    const begun = this.#open(call);
    if (begun) begun.refused = true;
    this.finish(call);
  }

  get hasRefusal(): boolean {
    return this.#ledger.calls.some(({ refused }) => refused);
  }

  /** Notes a call's result, and gives its round. */
  finish(call: HookCall): number | undefined {
    const begun = this.#open(call);
    if (begun) begun.open = false;
    if (!this.#ledger.reported) this.#ledger.ended = true;
    return begun?.round;
  }

  /** An earlier call, equal to this one, that has had no result. */
  unanswered(call: HookCall): HookCall | undefined {
    const begun = this.#open({ ...call, id: undefined });
    return begun && { ...call, id: begun.id };
  }

  status({ id }: HookCall): "unseen" | "open" | "finished" {
    const begun = this.#ledger.calls.findLast((call) => call.id === id);
    if (!begun) return "unseen";
    return begun.open ? "open" : "finished";
  }

  /** From now on the client says where each round ends. */
  trustReports(): void {
    this.#ledger.reported = true;
  }

  notePermission(): void {
    this.#ledger.asks = true;
  }

  /** Whether the client can be trusted to ask. It is trusted once, in case it ignores the answer. */
  expectPermission(): boolean {
    const { asks = false } = this.#ledger;
    this.#ledger.asks = undefined;
    return asks;
  }

  endRound(): void {
    this.#ledger.ended = true;
    this.#ledger.calls = [];
  }

  /** Another hook may rewrite a call's arguments, so its id comes first where there is one. */
  #open(call: HookCall): Begun | undefined {
    const open = this.#ledger.calls.filter((begun) => begun.open);
    if (call.id !== undefined) return open.findLast(({ id }) => id === call.id);
    const print = printOf(call);
    return open.findLast((begun) => begun.print === print);
  }
}
