import type { Settings } from "../core/options.js";
import type { Channel } from "../core/stream-presets.js";
import type { Batch } from "../kernel/batch.js";

/** The lanes of one sequence. Each is a stream of its own, kept while the sequence is in another. */
export class Sequence {
  readonly number: number;
  /** Those of the lane that it is in. */
  settings: Settings;
  readonly #batch: Batch;
  readonly #lanes = new Map<Channel, number>();
  /** The channels that a marker has led to. */
  readonly #entered = new Set<Channel>();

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
    if (!this.#lanes.size) return;
    const moves = channel !== this.settings.channel;
    if (moves) this.#enter(channel);
    if (moves && !this.#entered.has(channel)) this.#entered.add(channel);
    else this.#batch.spellMarker(this.number, id);
  }

  /** Frees its lanes. Its further tokens are not guarded. */
  abandon(): void {
    this.#batch.move(this.number, 0);
    for (const lane of this.#lanes.values()) this.#batch.closeLane(lane);
    this.#lanes.clear();
  }

  release(): void {
    this.abandon();
    this.#batch.release(this.number);
  }

  #enter(channel: Channel): void {
    this.settings = { ...this.settings, channel };
    const lane = this.#lanes.get(channel) ?? this.#batch.openLane(this.settings);
    this.#lanes.set(channel, lane);
    this.#batch.move(this.number, lane);
  }
}
