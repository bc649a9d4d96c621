// Cuts a stream into lines, and counts how often each has come. ASCII case and the amount of white
// space make no difference.

import { TILE_BYTES } from "../engine/offsets";
import { Arena } from "../memory/arena";
import { Ring } from "../memory/ring";
import { NEWLINE, SPACE, UPPER_A } from "../text/ascii";
import { matching, within } from "../text/characters";
import { extend, finish } from "./hash";
import { Tally } from "./tally";

const MAX_TALLY_BYTES = 16 * 1024;
/** So many fit a new tally. */
const FEW_LINES = 512;

@unmanaged
export class Lines {
  ring: Ring;
  tally: Tally;
  /** How many have been counted. */
  counted: f64;
  /** Where the present line began, and how far it has been read. */
  start: i64;
  end: i64;

  // That line in lower case and with single spaces: `hashed` bytes, then `held` more in `buffer`.
  hash: u64;
  hashed: i64;
  buffer: usize;
  held: i32;
  /** Whether a space may be added: the line has text, and does not end in one. */
  takesSpace: bool;

  static open(arena: Arena, ring: Ring): Lines {
    const lines = arena.create<Lines>();
    lines.ring = ring;
    lines.tally = Tally.open(arena);
    lines.buffer = arena.take(TILE_BYTES + 32);
    return lines;
  }

  /** Its bytes so far in that form, in which a newline is a space. */
  @inline get length(): i64 {
    return this.hashed + this.held;
  }

  @inline beginAt(offset: i64): void {
    this.hash = this.hashed = this.held = 0;
    this.takesSpace = false;
    this.start = this.end = offset;
  }

  /** Reads on to the end of the present line, and tells whether that came by `to`. */
  readLine(to: i64): bool {
    const ring = this.ring;
    let offset = this.end;
    let hasEnded = false;
    while (offset < to && !hasEnded) {
      if (this.held >= TILE_BYTES) this.hashHeld();
      const bytes = v128.load(ring.at(offset));
      const blanks = i8x16.bitmask(within(bytes, 0, SPACE + 1));
      const others = blanks ^ i8x16.bitmask(matching(bytes, SPACE));
      const unusual = others | (blanks & ((blanks << 1) | i32(!this.takesSpace)));
      const capitals = v128.and(within(bytes, UPPER_A, 26), i8x16.splat(0x20));
      v128.store(this.buffer + this.held, v128.or(bytes, capitals));
      // A branch, so that the next load need not wait for this one's result.
      if (!unusual && to - offset >= 16) {
        this.held += 16;
        this.takesSpace = !(blanks >> 15);
        offset += 16;
        continue;
      }
      // All up to the first white space that is not one space between words is taken as it is.
      const plain = min(ctz(unusual | (1 << 16)), <i32>(to - offset));
      this.held += plain;
      offset += plain;
      if (plain) this.takesSpace = !((blanks >> (plain - 1)) & 1);
      if (offset === to) break;

      if (this.takesSpace) store<u8>(this.buffer + this.held++, SPACE);
      this.takesSpace = false;
      hasEnded = ring.byte(offset++) === NEWLINE;
    }
    this.end = offset;
    return hasEnded;
  }

  /** Counts a line that has ended and has text. Returns how often it came before, up to twice. */
  count(): i32 {
    this.hashHeld();
    const rest = load<u64>(this.buffer) << (64 - 8 * this.held);
    if (++this.counted > FEW_LINES) this.tally.fit(MAX_TALLY_BYTES);
    return this.tally.count(finish(extend(this.hash, rest), this.length - 1), 2);
  }

  /** Hashes whole words of what is held, leaving 1 to 8 bytes. */
  private hashHeld(): void {
    const bytes = max(0, this.held - 1) & ~7;
    let hash = this.hash;
    for (let i = 0; i < bytes; i += 8) hash = extend(hash, load<u64>(this.buffer + i));
    store<u64>(this.buffer, load<u64>(this.buffer + bytes));
    this.hash = hash;
    this.hashed += bytes;
    this.held -= bytes;
  }
}
