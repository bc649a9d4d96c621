/**
 * A reply that arrives as token ids. It feeds stream guards, not a token guard: that would copy the
 * whole vocabulary for each set of options, and keeps no text for `StreamStoppedError`.
 */

import { endsInReasoning } from "../../../conversation/think.js";
import { LoopbrakeError } from "../../../core/errors.js";
import type { Channel } from "../../../core/stream-presets.js";
import { guardOpener } from "../pass.js";
import type { StreamStoppedError } from "../stopped.js";
import { EngineReply, type EngineSettings, REASONING } from "./reply.js";
import type { Spelling } from "./spelling.js";

/** What the replies of one model under one set of options share. */
export interface TokenSettings extends Omit<EngineSettings, "markers"> {
  spelling: Spelling;
  markers: Map<number, Channel>;
  /** The id that ends reasoning. */
  endMarker: number | undefined;
}

export function tokenSettings(settings: EngineSettings, spelling: Spelling): TokenSettings {
  const markers = spelling.markers(settings.markers);
  const endMarker = [...markers].find(([, channel]) => channel === "text")?.[0];
  if (settings.rescue && endMarker === undefined) {
    throw new LoopbrakeError(
      "BAD_OPTION",
      "rescue needs a token that ends reasoning, and the model has no usual one; give its id as markers.end",
    );
  }
  return { ...settings, spelling, markers, endMarker };
}

function readPrompt(ids: readonly number[], { spelling, markers }: TokenSettings) {
  const decoder = new TextDecoder();
  let text = "";
  let inReasoning = false;
  for (const id of ids) {
    // A marker that a message only mentions is followed by the next role's token.
    const isBoundary = markers.has(id) || spelling.isControl(id);
    if (isBoundary) inReasoning = markers.get(id) === "reasoning";
    text += isBoundary ? "\n" : decoder.decode(spelling.bytesOf(id), { stream: true });
  }
  return { text, inReasoning };
}

export class TokenReply {
  readonly #settings: TokenSettings;
  readonly #reply: EngineReply;
  readonly #decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  readonly #metMarkers = new Set<number>();
  #inReasoning: boolean;

  constructor(settings: TokenSettings, promptIds: readonly number[]) {
    const { text, inReasoning } = readPrompt(promptIds, settings);
    const inTags = !settings.markers.size && endsInReasoning(text);
    this.#settings = settings;
    this.#reply = new EngineReply(guardOpener(settings.guarding, text), settings.rescue, inTags);
    this.#inReasoning = inReasoning;
  }

  get stop(): StreamStoppedError | undefined {
    return this.#reply.stop;
  }

  /** Takes a generated token. Returns the one that must come next, if the reply is to be rescued. */
  push(id: number): number | undefined {
    const { spelling, markers, channel, endMarker } = this.#settings;
    const isMarker = markers.has(id);
    if (isMarker) {
      this.follow(id);
      // Only its first use is no part of the text, or a model could loop on markers unseen.
      const isFirst = !this.#metMarkers.has(id);
      this.#metMarkers.add(id);
      if (isFirst) return undefined;
    }
    const text = this.#decoder.decode(spelling.bytesOf(id), { stream: true });
    const delta =
      isMarker || this.#inReasoning ? { ...REASONING, text } : { lane: channel, channel, text };
    return this.#reply.push(delta) ? endMarker : undefined;
  }

  /** Takes a token that the model did not choose, which matters only if it is a marker. */
  follow(id: number): void {
    const channel = this.#settings.markers.get(id);
    if (channel) this.#inReasoning = channel === "reasoning";
  }

  close(): void {
    this.#reply.close();
  }
}
