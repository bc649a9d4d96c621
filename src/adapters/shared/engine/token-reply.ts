/** A reply that arrives as token ids. The token guard sorts them into lanes, and as a rule judges them. */
import { endsInReasoning } from "../../../conversation/think.js";
import { LoopbrakeError } from "../../../core/errors.js";
import { resolveOptions } from "../../../core/options.js";
import { type Channel, STREAM_PRESETS } from "../../../core/stream-presets.js";
import { CONTINUE, type Verdict } from "../../../core/verdict.js";
import type { Batch } from "../../../kernel/batch.js";
import { BatchGuard, type TokenGuard } from "../../../tokens/guard.js";
import { guardOpener, isAgentGuard } from "../pass.js";
import type { StreamStoppedError } from "../stopped.js";
import { EngineReply, type EngineSettings, REASONING } from "./reply.js";
import type { Spelling } from "./spelling.js";

/** What the replies of one model under one set of options share. */
export interface TokenSettings extends Omit<EngineSettings, "markers"> {
  spelling: Spelling;
  batch: Batch;
  guard: TokenGuard;
  /** The id that ends reasoning. */
  endMarker: number | undefined;
  hasMarkers: boolean;
  /**
   * Whether the lanes' text goes to stream guards, and the token guard has no rules. That is for
   * what it cannot do: count toward an agent's turn, find reasoning by tags that are not tokens, or
   * give the answer another channel's limits.
   */
  judgesText: boolean;
}

export function tokenSettings(settings: EngineSettings, spelling: Spelling): TokenSettings {
  const { guarding, markers, rescue, channel } = settings;
  const options = isAgentGuard(guarding) ? undefined : guarding;
  const batch = spelling.batch(markers, options?.wasm);
  const endMarker = batch.marker("text");
  if (rescue && endMarker === undefined) {
    throw new LoopbrakeError(
      "BAD_OPTION",
      "rescue needs a token that ends reasoning, and the model has no usual one; give its id as markers.end",
    );
  }
  const hasMarkers = (endMarker ?? batch.marker("reasoning")) !== undefined;
  const judgesText = !options || !hasMarkers || channel !== "text";
  const off = Object.keys(STREAM_PRESETS.balanced.limits).map((rule) => [rule, false]);
  const judging = judgesText ? { rules: Object.fromEntries(off) } : options;
  const guard = new BatchGuard(batch, resolveOptions(judging));
  return { ...settings, spelling, batch, guard, endMarker, hasMarkers, judgesText };
}

function readPrompt(ids: readonly number[], { spelling, batch }: TokenSettings) {
  const decoder = new TextDecoder();
  let text = "";
  let inReasoning = false;
  for (const id of ids) {
    const leadsTo = batch.markerChannel(id);
    // A marker that a message only mentions is followed by the next role's token.
    const isBoundary = leadsTo !== undefined || spelling.isControl(id);
    if (isBoundary) inReasoning = leadsTo === "reasoning";
    text += isBoundary ? "\n" : decoder.decode(spelling.bytesOf(id), { stream: true });
  }
  return { text, inReasoning };
}

/** An engine does not say when it gives up on a reply, so the garbage collector has to. */
let abandoned: FinalizationRegistry<() => void> | undefined;

const releaser = (guard: TokenGuard, sequence: number) => () => guard.release(sequence);

export class TokenReply {
  readonly #settings: TokenSettings;
  readonly #reply: EngineReply;
  readonly #prompt: string;
  readonly #decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  readonly #sequence = new Uint32Array(1);
  readonly #id = new Uint32Array(1);
  /** The bytes that each of the sequence's lanes has had; `undefined` once it is released. */
  #laneBytes: Partial<Record<Channel, number>> | undefined;
  #verdict: Verdict = CONTINUE;

  constructor(settings: TokenSettings, promptIds: readonly number[]) {
    const { guarding, rescue, hasMarkers, judgesText } = settings;
    const { text, inReasoning } = readPrompt(promptIds, settings);
    const judged = { push: () => this.#verdict, close() {} };
    const open = judgesText ? guardOpener(guarding, text) : () => judged;
    this.#settings = settings;
    this.#prompt = judgesText || isAgentGuard(guarding) ? "" : (guarding.prompt ?? text);
    this.#reply = new EngineReply(open, rescue, !hasMarkers && endsInReasoning(text));
    this.#openSequence(inReasoning ? "reasoning" : "text");
  }

  get stop(): StreamStoppedError | undefined {
    return this.#reply.stop;
  }

  /** Takes a generated token. Returns the one that must come next, if the reply is to be rescued. */
  push(id: number): number | undefined {
    const { spelling, batch, guard, channel, endMarker } = this.#settings;
    const laneBytes = this.#laneBytes;
    if (!laneBytes) return undefined;
    this.#id[0] = spelling.known(id);
    for (const { finding } of guard.step(this.#sequence, this.#id)) {
      if (finding.action === "stop") this.#verdict = finding;
    }
    const lane = batch.laneOf(this.#sequence[0] as number);
    // A marker may have added nothing.
    if (lane.bytes === (laneBytes[lane.channel] ?? 0)) return undefined;
    laneBytes[lane.channel] = lane.bytes;

    const text = this.#decoder.decode(spelling.bytesOf(id), { stream: true });
    const place = lane.channel === "reasoning" ? REASONING : { lane: channel, channel };
    if (!this.#reply.push({ ...place, text })) return undefined;
    this.#releaseSequence();
    this.#openSequence("reasoning");
    return endMarker;
  }

  /** Takes tokens that the model did not choose, of which only markers matter. */
  follow(ids: readonly number[]): void {
    for (const id of ids) if (this.#settings.batch.markerChannel(id)) this.push(id);
  }

  close(): void {
    this.#reply.close();
    this.#releaseSequence();
  }

  #openSequence(channel: Channel): void {
    const { guard } = this.#settings;
    const sequence = guard.open({ channel, prompt: this.#prompt });
    this.#sequence[0] = sequence;
    this.#laneBytes = {};
    this.#verdict = CONTINUE;
    if (typeof FinalizationRegistry === "undefined") return;
    abandoned ??= new FinalizationRegistry((release) => release());
    abandoned.register(this, releaser(guard, sequence), this);
  }

  #releaseSequence(): void {
    if (!this.#laneBytes) return;
    this.#laneBytes = undefined;
    abandoned?.unregister(this);
    this.#settings.guard.release(this.#sequence[0] as number);
  }
}
