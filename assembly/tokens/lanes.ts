import { Config } from "../config/config";
import { Channel } from "../config/presets";
import { Slot } from "../engine/slot";
import { Input } from "../host/input";
import { Arena } from "../memory/arena";
import { Excuses } from "../prompt/excuses";

/** Rows keep pace, so their memory would all double in one step. An engine can spare the memory. */
const EXPECTED_BYTES = 128 * 1024;

/**
 * The streams of one sequence: one for each channel, kept while the sequence is in another. They
 * all lie in one arena with this record, so that a copy of the arena is a copy of them all.
 */
@unmanaged
export class Lanes {
  /** The lane that the sequence is in, and the end of the room in its ring. */
  slot: Slot;
  end: usize;
  arena: Arena;
  config: Config;
  prompt: Input | null;
  /** By channel, its `Slot` or null. */
  slots: usize;
  /** The channels that a marker has led to, a bit each. */
  entered: i32;

  static open(config: Config, prompt: Input | null): Lanes {
    const arena = Arena.open();
    const lanes = arena.create<Lanes>();
    lanes.arena = arena;
    lanes.config = config;
    lanes.prompt = prompt;
    lanes.slots = arena.take(Channel.Count * sizeof<usize>());
    lanes.enter(config.channel);
    arena.keep();
    return lanes;
  }

  /**
   * Takes a marker, and tells whether its bytes are text too. The first that leads into a lane is
   * no part of it. Any other is, or a model could loop on markers unseen.
   */
  takeMarker(channel: Channel): bool {
    if (channel === this.slot.stream.channel) return true;
    this.enter(channel);
    const wasEntered = (this.entered >> channel) & 1;
    this.entered |= 1 << channel;
    return wasEntered !== 0;
  }

  private enter(channel: Channel): void {
    const place = this.slots + channel * sizeof<usize>();
    if (!load<usize>(place)) {
      const arena = this.arena;
      const slot = arena.create<Slot>();
      slot.open(
        arena,
        this.config,
        channel,
        this.prompt ? Excuses.open(arena, this.prompt) : null,
        EXPECTED_BYTES,
      );
      store<Slot>(place, slot);
    }
    this.slot = load<Slot>(place);
  }
}
