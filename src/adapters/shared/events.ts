/** Guards an SDK's stream whose items are a protocol's own events. */
import { protocolOfEvent } from "../../protocols/index.js";
import { EventGuard } from "../../reply/event-guard.js";
import type { Inspector } from "./inspect.js";
import { checkGuarding, type Guarding, guardOpener, KEPT_TEXT, stopError } from "./pass.js";
import { stopByServer } from "./server-stop.js";
import type { StreamStoppedError } from "./stopped.js";

interface Request {
  /** Its text. Read once a pass. */
  prompt(): string;
  /** For a request that does not end when its stream is left. */
  cancel?(): void;
}

/** Guards a pass in whichever protocol its events show. After `close` it takes another. */
export class EventInspector implements Inspector<unknown> {
  stopped: StreamStoppedError | undefined;
  readonly #guarding: Guarding;
  readonly #request: Request;
  #guard: EventGuard | undefined;

  constructor(guarding: Guarding, request: Request) {
    checkGuarding(guarding);
    this.#guarding = guarding;
    this.#request = request;
  }

  /** Whether an event has shown the protocol of this pass. */
  get knowsProtocol(): boolean {
    return this.#guard !== undefined;
  }

  inspect(event: unknown): void {
    this.#guard ??= this.#begin(event);
    const guard = this.#guard;
    const stop = guard && (guard.push(event) ?? stopByServer(event, guard, this.#guarding));
    if (!stop) return;
    this.#request.cancel?.();
    this.stopped = stopError(stop, guard.textsBeside(stop));
    throw this.stopped;
  }

  close(): void {
    this.#guard?.close();
    this.#guard = undefined;
  }

  #begin(event: unknown): EventGuard | undefined {
    const protocol = protocolOfEvent(event);
    if (!protocol) return undefined;
    return new EventGuard(protocol, guardOpener(this.#guarding, this.#request.prompt()), KEPT_TEXT);
  }
}
