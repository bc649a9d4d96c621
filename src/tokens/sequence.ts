import type { Settings } from "../core/options.js";
import type { Channel } from "../core/stream-presets.js";
import type { Batch } from "../kernel/batch.js";

/** The lanes of one sequence. Each is a stream of its own, kept while the sequence is in another. */
export class Sequence {
  readonly number: number;
  /** Those of the lane that it is in. */
  settings: Settings;
  readonly #batch: Batch;
  #lanes: Partial<Record<Channel, number>> = {};
  /** The channels that a marker has led to. */
  readonly #entered: Channel[] = [];

  constructor(batch: Batch, settings: Settings) {
    this.#batch = batch;
    this.settings = settings;
    this.number = batch.openSequence();
    try {
      this.#enter(settings.channel);
    } catch (error) {
      this.release();
      throw error;
    }
  }

  /**
   * The first marker that leads into a lane is no part of its text. Any other is, or a model could
   * loop on markers unseen.
   */
  takeMarker(id: number, channel: Channel): void {
    if (!this.#lanes[this.settings.channel]) return;
    const moves = channel !== this.settings.channel;
    if (moves) this.#enter(channel);
    if (moves && !this.#entered.includes(channel)) this.#entered.push(channel);
    else this.#batch.spellMarker(this.number, id);
  }

  /** Frees its lanes. Its further tokens are not guarded. */
  abandon(): void {
    this.#batch.move(this.number, 0);
    for (const lane of Object.values(this.#lanes)) this.#batch.closeLane(lane);
    this.#lanes = {};
  }

  release(): void {
    this.abandon();
    this.#batch.release(this.number);
  }

  #enter(channel: Channel): void {
    if (channel !== this.settings.channel) this.settings = { ...this.settings, channel };
    this.#lanes[channel] ??= this.#batch.openLane(this.settings);
    this.#batch.move(this.number, this.#lanes[channel]);
  }
}
