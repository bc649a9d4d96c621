import { planRequest } from "../history/request-plan.js";
import { ModelRequest, type RequestSummary, type RequestText } from "../protocols/model-request.js";
import type { Protocol } from "../protocols/protocol.js";
import { Assembly } from "../reply/assembly.js";
import { deliver, type Transport } from "../reply/delivery.js";
import { haltReply } from "../reply/ending.js";
import type { Codec } from "../reply/frames.js";
import type { Receiver } from "../reply/receiver.js";
import { refusalIn } from "../reply/refusal.js";
import { Relay } from "../reply/relay.js";
import { ReplySession } from "../reply/session.js";
import type { FetchSettings } from "./options.js";
import {
  answerOf,
  changedCall,
  type FetchAnswer,
  type FetchCall,
  readCall,
  withBody,
} from "./upstream.js";

/** How long a tool call is kept from the client, so that a stop can drop it. */
const CALL_HOLD = { seconds: 30, bytes: 16 * 1024 * 1024 };

/** How far into a stream to look for a refusal. */
const PEEK_BYTES = 1024 * 1024;

function createCodec(): Codec {
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  return { hold: (chunk) => decoder.decode(chunk, { stream: true }), textOf: (held) => held };
}

/** One call of the guarded `fetch`, on a route where a model generates. */
export class FetchExchange {
  readonly #protocol: Protocol;
  readonly #settings: FetchSettings;
  #call: FetchCall;
  #request!: RequestSummary;
  /** What a rescue's request is made from. */
  #sent!: RequestText;
  #assembling = false;
  #answer: FetchAnswer | undefined;
  #bodyCancelled = false;

  constructor(protocol: Protocol, call: FetchCall, settings: FetchSettings) {
    this.#protocol = protocol;
    this.#call = call;
    this.#settings = settings;
  }

  async run(): Promise<Response> {
    const { options, finishReason } = this.#settings;
    const [body, call] = await readCall(this.#call);
    const own = { target: call.url.pathname + call.url.search, body };
    const request = new ModelRequest(this.#protocol, own);
    this.#call = call;
    this.#request = request.summary;
    // Other services have routes such as `/v1/messages` too.
    if (!this.#request.model && !this.#request.prompt) return this.#fetch(call);

    const plan = await planRequest(request, options, this.#settings);
    if (plan.failure) throw plan.failure;
    for (const finding of plan.findings) options.onFinding?.(finding);
    if (plan.halt) {
      const id = `loopbrake-${Date.now()}`;
      const reply = haltReply(this.#protocol, this.#request, id, plan.halt, { finishReason });
      return new Response(reply.body, { headers: { "content-type": reply.contentType } });
    }

    const answer = await this.#ask(own, plan.rewritten, plan.assembling);
    if (!answer.source) return answer.response;
    return this.#assembling ? this.#assemble(answer) : this.#relay(answer);
  }

  #fetch({ input, init }: FetchCall): Promise<Response> {
    return this.#settings.fetch(input, init);
  }

  async #send(call: FetchCall): Promise<FetchAnswer> {
    this.#answer = answerOf(await this.#fetch(call), this.#request, this.#assembling);
    if (this.#bodyCancelled) this.#answer.cancel();
    return this.#answer;
  }

  /** If the upstream refuses the changed request, it gets the caller's own. */
  async #ask(own: RequestText, changed: RequestText | undefined, assembling: boolean) {
    if (changed) {
      this.#sent = changed;
      this.#assembling = assembling;
      const answer = await this.#send(changedCall(this.#call, changed));
      const peek = { framing: this.#request.framing, createCodec, maxEventBytes: PEEK_BYTES };
      if (!(await refusalIn(answer, this.#protocol, assembling ? peek : undefined))) return answer;
      answer.cancel();
    }
    this.#sent = own;
    this.#assembling = false;
    return this.#send(this.#call);
  }

  async #assemble(answer: FetchAnswer): Promise<Response> {
    const assembly = new Assembly(this.#protocol, this.#request, Infinity);
    await this.#deliver(answer, assembly, () => undefined);
    const { status, body } = assembly.whole();
    return withBody(answer.response, body, status, "application/json");
  }

  #relay(answer: FetchAnswer): Response {
    const { readable, writable } = new TransformStream<Uint8Array, Uint8Array>();
    const writer = writable.getWriter();
    const encoder = new TextEncoder();
    let unsent = "";
    function add(text: string): void {
      unsent += text;
    }
    function flush(): Promise<void> | undefined {
      const bytes = encoder.encode(unsent);
      unsent = "";
      return bytes.length > 0 ? writer.write(bytes) : undefined;
    }
    writer.closed.catch(() => {
      this.#bodyCancelled = true;
      this.#answer?.cancel();
    });
    const sink = { forward: add, write: add };
    const relay = new Relay(this.#protocol, this.#request.framing, sink, CALL_HOLD);
    this.#deliver(answer, relay, flush)
      .finally(() => (this.#hasLeft() ? undefined : flush()))
      .then(() => writer.close())
      .catch((error) => writer.abort(error));
    return withBody(answer.response, readable);
  }

  #hasLeft(): boolean {
    const { input, init } = this.#call;
    const signal = init?.signal ?? (input instanceof Request ? input.signal : undefined);
    return this.#bodyCancelled || signal?.aborted === true;
  }

  #deliver(answer: FetchAnswer, receiver: Receiver, flush: Transport["flush"]) {
    const { options, rescue, finishReason } = this.#settings;
    const session = new ReplySession(this.#protocol, receiver, {
      request: this.#request,
      options,
      rescue,
      ending: () => ({ finishReason }),
      onFinding: (finding) => options.onFinding?.(finding),
      // There is no log to tell, and the caller must not believe in a guard that is not running.
      onUnguarded(error) {
        throw error;
      },
    });
    return deliver(session, answer, {
      createCodec,
      // `fetch` sets no limit on a reply, so neither does this.
      maxEventBytes: Infinity,
      framing: this.#request.framing,
      assembling: this.#assembling,
      hasLeft: () => this.#hasLeft(),
      flush,
      askAgain: async (given) => {
        const second = new ModelRequest(this.#protocol, this.#sent).rewrite({ rescue: given });
        return second && this.#send(changedCall(this.#call, second));
      },
    });
  }
}
