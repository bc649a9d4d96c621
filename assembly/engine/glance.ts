// Reading character by character costs more than all the rest together, so the rules that must do
// it only glance. They look at one tile now and then, and take it to speak for the text since the
// look before. A loop is still there at the next look, and its finding comes that much later.

import { Setting } from "../config/settings";
import { Ring } from "../memory/ring";
import { Gauge } from "./gauge";
import { NEVER, nextMultiple, TILE_BYTES } from "./offsets";
import { Rule } from "./rule";

declare const closeBytes: i32;
declare const mostBytes: i32;
declare const relief: i32;
export declare const stalePercent: i32;

/**
 * Looks grow rarer as the stream grows longer, unless there is reason to look closely. Each rule has
 * a `turn` of its own, so that no tile pays for them all.
 */
export function nextLook(now: i64, isClose: bool, turn: i32): i64 {
  const apart = <i32>min<i64>(mostBytes, max<i64>(2 * closeBytes, now >> 1));
  const early = turn * TILE_BYTES;
  return nextMultiple(now + early, isClose ? closeBytes : 1 << (31 - clz(apart))) - early;
}

/**
 * What a glancing rule looks for. It extends this class, and has two methods:
 *
 *   open(rule)  reads its settings, and puts the rule's findings into words.
 *   at(now)     returns the setting that limits the tile before `now`, or null if that looks well.
 */
@unmanaged
export class Look {
  ring: Ring;
  /** See `nextLook`. */
  turn: i32;
  /** Where the text began that this look speaks for. It may find that to be earlier. */
  from: i64;
  /** Whether earlier looks found the same. */
  goesOn: bool;
  /** Set by a look that found nothing, but wants the next to come soon. */
  isUnsure: bool;
  // What it found, as a gauge takes it.
  unitBytes: u32;
  isVerbatim: bool;
  isExempt: bool;
  /** Of exempt text, only records are not suspected until their limit is near. */
  isRecords: bool;
  /** Whether it keeps nothing between looks and finds its own `from`, so may be taken anywhere. */
  standsAlone: bool;
}

/** A rule that adds up what its looks find. */
@unmanaged
export class Glancing extends Rule {
  look: Look;
  /** Calls `at` on the class that extends `Look`. */
  lookAt: (look: Look, now: i64) => Setting | null;
  gauge: Gauge;
  lookedAt: i64;

  open(): void {
    this.gauge = Gauge.open(this, this.growthSettings());
  }

  lookFor<T extends Look>(): void {
    const look = this.create<T>();
    this.look = look;
    this.lookAt = (self: Look, now: i64): Setting | null => changetype<T>(self).at(now);
    look.ring = this.ring;
    look.open(this);
    this.due = nextLook(0, false, look.turn);
  }

  read(now: i64): void {
    const gauge = this.gauge;
    const look = this.look;
    const setting = this.takeLook(now);
    if (setting) {
      if (!look.goesOn) gauge.restart(look.from);
      gauge.score += now - (look.goesOn ? this.lookedAt : look.from);
      gauge.unitBytes = look.unitBytes;
      gauge.charge(setting, look.isVerbatim, look.isExempt);
      gauge.judge(now);
    } else {
      gauge.score -= relief * (now - this.lookedAt);
      if (gauge.score <= 0) gauge.restart(now);
    }
    this.lookedAt = now;
    this.due = nextLook(now, gauge.score > 0 || look.isUnsure, look.turn);
  }

  suspect(now: i64, tells: bool): i64 {
    const gauge = this.gauge;
    const look = this.look;
    if (!look.standsAlone) return gauge.suspect(now, tells, NEVER);
    const setting = this.takeLook(now);
    if (!setting) return NEVER;
    const start = look.goesOn ? min(gauge.start, look.from) : look.from;
    if (look.isExempt && (look.isRecords || now - start < closeBytes))
      return gauge.suspect(now, tells, NEVER);
    return this.suspectFrom(start, now, setting, look.unitBytes, look.isVerbatim, tells);
  }

  private takeLook(now: i64): Setting | null {
    const look = this.look;
    look.goesOn = this.gauge.score > 0;
    look.from = look.goesOn ? this.lookedAt : now - TILE_BYTES;
    return this.lookAt(look, now);
  }
}
