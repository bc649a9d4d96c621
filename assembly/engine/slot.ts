// One stream's place in the kernel, and the one place that runs its rules. They act at offsets
// that depend only on the bytes, so the findings are the same however those were split into chunks.

import { Config } from "../config/config";
import { Channel } from "../config/presets";
import { Arena } from "../memory/arena";
import { Ring } from "../memory/ring";
import { Latches } from "../period/latch";
import { Excuses } from "../prompt/excuses";
import { watchRules } from "../rules/index";
import { Period } from "../rules/period";
import { Glancing, Look } from "./glance";
import { NEVER, nextMultiple, TILE_BYTES } from "./offsets";
import { Rule } from "./rule";
import { Stream } from "./stream";
import { Warning } from "./warning";

/** What is suspected changes only at multiples of this, so a host need not ask in between. */
const SUSPECT_STEP_BYTES = 32;

@unmanaged
export class Slot {
  stream: Stream;
  ring: Ring;
  rules: Rule | null;
  /** How many bytes have come. */
  length: i64;
  /** The earliest of the rules' `due`; NEVER after a stop. */
  due: i64;
  /** The `period` rule, if it is on. It is then the first. */
  period: Period | null;

  open(
    arena: Arena,
    config: Config,
    channel: Channel,
    excuses: Excuses | null,
    expectedBytes: i32 = 0,
  ): void {
    const stream = arena.create<Stream>();
    stream.arena = arena;
    stream.config = config;
    stream.channel = channel;
    stream.redact = config.redact;
    stream.excuses = excuses;
    stream.expectedBytes = expectedBytes;
    stream.scratch = Latches.open(arena);
    stream.ring = this.ring = Ring.open(arena);
    this.stream = stream;
    this.startRules();
    this.ring.reserve(expectedBytes);
  }

  /** Opens the rules afresh, and has them read whatever has come. The ring must hold it all. */
  startRules(): void {
    const stream = this.stream;
    stream.warnings = stream.arena.create<Warning>();
    stream.stoppedAt = this.due = NEVER;
    this.rules = null;
    watchRules(this);
    this.readTiles(this.length);
  }

  /** Puts a rule last, if it is on. */
  watch<T extends Rule>(name: string): void {
    if (this.stream.config.isOn(name)) this.append(this.openRule<T>(name));
  }

  /** The same for a rule that only glances. */
  glance<T extends Look>(name: string): void {
    if (!this.stream.config.isOn(name)) return;
    const rule = this.openRule<Glancing>(name);
    rule.lookFor<T>();
    this.append(rule);
  }

  private openRule<T extends Rule>(name: string): T {
    const rule = this.stream.arena.create<T>();
    // Unmanaged classes have no virtual methods.
    rule.dispatch = (self: Rule, to: i64): void => changetype<T>(self).read(to);
    if (isDefined(rule.suspect)) {
      rule.askSuspect = (self: Rule, now: i64, tells: bool): i64 =>
        changetype<T>(self).suspect(now, tells);
    }
    rule.name = name;
    rule.stream = this.stream;
    rule.ring = this.ring;
    rule.advice = "Do not go over it again. Continue from what you have established, or conclude.";
    rule.open();
    return rule;
  }

  private append(rule: Rule): void {
    this.due = min(this.due, rule.due);
    rule.laterDue = NEVER;
    let last: Rule | null = null;
    for (let earlier = this.rules; earlier; earlier = earlier!.next) {
      earlier.laterDue = min(earlier.laterDue, rule.due);
      last = earlier;
    }
    if (last) last.next = rule;
    else this.rules = rule;
  }

  /** Where the next bytes go. */
  @inline get cursor(): usize {
    return this.ring.at(this.length);
  }

  /** How many may go there. */
  @inline get room(): i32 {
    return this.ring.room(this.length);
  }

  /** How many must come before `advance` has anything to do. */
  @inline get untilDue(): i32 {
    return <i32>min<i64>(this.due - this.length, this.ring.lead);
  }

  /** Runs the rules over `written` more bytes. */
  @inline advance(written: i32): void {
    const length = this.length + written;
    this.ring.commit(this.length, length);
    this.length = length;
    const period = this.period;
    // Under `strict` only `period` is due, nearly every time, and a direct call costs less.
    if (
      period &&
      this.due <= length &&
      length < min(period.laterDue, nextMultiple(this.due - 1, TILE_BYTES))
    ) {
      period.read(length);
      this.due = this.stream.stoppedAt === NEVER ? min(period.due, period.laterDue) : NEVER;
    } else this.readTiles(length);
  }

  /** Where a loop began that the text may be in, or -1. With `tells` it is reported, unless stopped. */
  suspect(tells: bool): i64 {
    if (this.stream.stoppedAt !== NEVER) return this.stream.stoppedLoop;
    this.stream.lookBack(true);
    let start = tells ? this.suspectAt(this.length, true) : NEVER;
    // A little way back, since a token limit may have damaged the last token.
    const settled = (this.length & -SUSPECT_STEP_BYTES) - (SUSPECT_STEP_BYTES >> 1);
    if (start === NEVER && settled > 0) start = this.suspectAt(settled, tells);
    this.stream.lookBack(false);
    return start === NEVER ? -1 : start;
  }

  /** The rule that suspects the most speaks. */
  private suspectAt(now: i64, tells: bool): i64 {
    let first = NEVER;
    let teller: Rule | null = null;
    for (let rule = this.rules; rule; rule = rule!.next) {
      const ask = rule.askSuspect;
      const start = ask ? ask(rule, now, false) : NEVER;
      if (start >= first) continue;
      first = start;
      teller = rule;
    }
    if (tells && teller) teller.askSuspect!(teller, now, true);
    return first;
  }

  private readTiles(length: i64): void {
    while (this.due <= length) {
      const to = min(length, nextMultiple(this.due - 1, TILE_BYTES));
      const due = read(this.rules!, to);
      this.due = this.stream.stoppedAt === NEVER ? due : NEVER;
    }
  }
}

/**
 * Has a rule and those after it read on to `to`, and returns when the first of them is next due.
 * Those that are seldom due come last in the list, and are mostly not even loaded into the cache.
 */
function read(rule: Rule, to: i64): i64 {
  // A rule may yet have something to say of the bytes before another's stop.
  const end = min(to, rule.stream.stoppedAt - 1);
  if (rule.due <= end) rule.dispatch(rule, end);
  if (rule.laterDue <= end) rule.laterDue = read(rule.next!, to);
  return min(rule.due, rule.laterDue);
}
