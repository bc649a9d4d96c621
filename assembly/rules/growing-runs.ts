// The `growing-runs` rule: the text is mostly runs of one character, and they keep getting longer.
// Each run is a little new, so nothing else sees a repeat.

import { Setting } from "../config/settings";
import { Gauge } from "../engine/gauge";
import { nextLook } from "../engine/glance";
import { TILE_BYTES } from "../engine/offsets";
import { Rule } from "../engine/rule";
import { codeEndingAt } from "../text/characters";

declare const runBytes: i32;
declare const leastPercent: i32;
declare const patienceBytes: i32;
declare const patienceRuns: i32;

@unmanaged
export class GrowingRuns extends Rule {
  gauge: Gauge;
  stop: Setting;
  /** The character of the present run, and where that began. */
  code: i32;
  start: i64;
  /** Where the last character ended. */
  end: i64;
  longest: i64;
  grewAt: i64;

  open(): void {
    this.says = "is runs of one character that keep growing in the {span} bytes from byte {start}";
    this.tells = "written ever longer runs of one character";
    this.gauge = Gauge.open(this, this.growthSettings());
    this.stop = this.setting("stopBytes");
    this.due = nextLook(0, false);
  }

  read(now: i64): void {
    const gauge = this.gauge;
    if (!gauge.score) {
      this.due = nextLook(now, false);
      if (!this.mayBeRuns(now)) return;
      gauge.restart(now - TILE_BYTES);
      this.start = this.end = now - TILE_BYTES;
      this.longest = 0;
    }
    const isRuns = 100 * this.readRuns(now) >= leastPercent * TILE_BYTES;
    const grows = now - this.grewAt <= max<i64>(patienceBytes, patienceRuns * this.longest);
    if (grows) gauge.move(isRuns ? TILE_BYTES : -TILE_BYTES, now);
    else gauge.restart(now);

    if (gauge.needsCharge) gauge.charge(this.stop);
    gauge.judge(now);
    this.due = nextLook(now, gauge.score > 0);
  }

  /** In a run of a character of any width, each byte after the twelfth equals the one 12 back. */
  private mayBeRuns(now: i64): bool {
    const ring = this.ring;
    let equal = 0;
    for (let offset = now - TILE_BYTES; offset < now; offset += 16) {
      const pairs = i8x16.eq(v128.load(ring.at(offset)), v128.load(ring.at(offset - 12)));
      equal += popcnt(i8x16.bitmask(pairs));
    }
    return 100 * equal * runBytes >= leastPercent * TILE_BYTES * (runBytes - 12);
  }

  /** Follows the runs through the tile before `now`, and returns how many bytes they cover. */
  private readRuns(now: i64): i64 {
    const ring = this.ring;
    let covered: i64 = 0;
    for (let offset = now - TILE_BYTES; offset < now; offset++) {
      const code = inline.always(codeEndingAt(ring, offset));
      if (code < 0) continue;
      const before = this.end - this.start;
      if (code !== this.code) this.start = this.end;
      this.code = code;
      this.end = offset + 1;
      const run = this.end - this.start;
      if (run < runBytes) continue;
      covered += before < runBytes ? run : run - before;
      if (run <= this.longest) continue;
      this.longest = run;
      this.grewAt = now;
    }
    return covered;
  }
}
