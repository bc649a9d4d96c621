// The `growing-runs` rule: the text is mostly runs whose period is one character, and they keep
// getting longer. Each is a little new, so nothing else sees a repeat.

import { Setting } from "../config/settings";
import { Look } from "../engine/glance";
import { Rule } from "../engine/rule";

declare const patienceRuns: i32;

/** A whole number of characters of any width. */
const WIDE_PERIOD = 12;

@unmanaged
export class GrowingRuns extends Look {
  stop: Setting;
  /** The bytes of the present run, and of the longest. */
  run: i64;
  longest: i64;
  grewAt: i64;

  open(rule: Rule): void {
    this.turn = 6;
    rule.says = "is runs of one character that keep growing in the {span} bytes from byte {start}";
    rule.tells = "written ever longer runs of one character";
    this.stop = rule.setting("stopBytes");
  }

  at(now: i64): Setting | null {
    if (!this.goesOn) this.run = this.longest = 0;
    const before = this.longest;
    let inRuns: i64 = 0;
    for (let offset = this.from; offset < now; offset += 16) {
      const repeats = this.repeatsAt(offset);
      inRuns += popcnt(repeats);
      this.run += ctz(~repeats);
      this.longest = max(this.longest, this.run);
      if (repeats !== 0xffff) this.run = clz(~(repeats << 16));
    }
    if (this.longest > before) this.grewAt = now;
    const grows = now - this.grewAt < patienceRuns * this.longest;
    return grows && 2 * inRuns >= now - this.from ? this.stop : null;
  }

  /** A bit for each of 16 bytes whose character repeats the one before. */
  private repeatsAt(offset: i64): i32 {
    const earlier = this.ring.at(offset - WIDE_PERIOD);
    const bytes = v128.load(earlier, WIDE_PERIOD);
    const narrow = i8x16.eq(bytes, v128.load(earlier, WIDE_PERIOD - 1));
    const wide = v128.and(bytes, i8x16.eq(bytes, v128.load(earlier)));
    return i8x16.bitmask(v128.or(narrow, wide));
  }
}
