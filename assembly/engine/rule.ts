// The one interface of the stream rules. A rule extends `Rule`, and has two methods:
//
//   open()    reads its settings, puts its findings into words, and sets `due`.
//   read(to)  reads on to the offset `to`, and sets `due` again.
//
// It may have a third, which changes nothing that the other two depend on:
//
//   suspect(now, tells)  returns where a loop began that the text may be in at `now`, or NEVER.
//                        With `tells`, it reports that loop as a warning.
//
// `read` is called once `due` bytes have come, and never passes the end of a tile. A rule must
// find the same things at the same offsets wherever else `to` falls, since chunks decide that.
//
// A number that a rule declares (`declare const`) is built in from THRESHOLDS in the presets, under
// the name of the rule's file.

import { Growth, Setting } from "../config/settings";
import { Ring } from "../memory/ring";
import { Finding } from "./finding";
import { NEVER } from "./offsets";
import { Stream } from "./stream";
import { Warning } from "./warning";

@unmanaged
export class Rule {
  /** No finding can come before this offset, whatever the bytes up to it. */
  due: i64;
  /** The earliest `due` of the rules after this one. */
  laterDue: i64;
  next: Rule | null;
  /** Calls `read` on the class that extends this one. */
  dispatch: (rule: Rule, to: i64) => void;
  /** The same for `suspect`; null if the rule has none. */
  askSuspect: ((rule: Rule, now: i64, tells: bool) => i64) | null;
  name: string;
  stream: Stream;
  ring: Ring;

  // Its findings in words. `{name}` stands for a field of the evidence, and `{span}` for its bytes.
  /** Follows "The text", for a person. */
  says: string;
  /** Follows "Your output has", for the model. */
  tells: string;
  advice: string;

  @inline create<T>(): T {
    return this.stream.arena.create<T>();
  }

  setting(name: string): Setting {
    const setting = this.create<Setting>();
    setting.name = name;
    setting.value = this.stream.config.limit(this.name, name, this.stream.channel);
    return setting;
  }

  growthSettings(): Growth {
    const growth = this.create<Growth>();
    growth.rate = this.setting("growthPercent").value / (100 * 1024);
    growth.cap = this.setting("grownBytes").value;
    return growth;
  }

  /**
   * How many bytes the request allows the repetition in `start`..`now`, which is made of items of
   * `unitBytes` (0 if unknown). A count of items excuses no words that come back verbatim.
   */
  askedBytes(start: i64, now: i64, unitBytes: f64, isVerbatim: bool): f64 {
    const excuses = this.stream.excuses;
    if (!excuses) return 0;
    const scratch = this.stream.scratch;
    return excuses.allowedBytes(this.ring, scratch, start, now, <i32>unitBytes, isVerbatim);
  }

  /** The usual end of `suspect`: the text from `start` is a loop, unless it is allowed to be. */
  suspectFrom(
    start: i64,
    now: i64,
    setting: Setting,
    unitBytes: f64,
    isVerbatim: bool,
    tells: bool,
  ): i64 {
    if (setting.value === Infinity) return NEVER;
    if (this.askedBytes(start, now, unitBytes, isVerbatim) >= <f64>(now - start)) return NEVER;
    if (tells) this.report(false, start, now, setting, setting.value);
    return start;
  }

  /**
   * Raises a warning, and tells whether to report it. Several rules may see one repetition, and it
   * earns one warning: none if another rule has one standing for text from `since` on.
   */
  raise(warning: Warning, start: i64, since: i64): bool {
    warning.start = start;
    warning.owner = changetype<usize>(this);
    let isFirst = true;
    for (let other = this.stream.warnings.next; other; other = other!.next) {
      if (other.isShared && other.owner !== warning.owner && other.start >= since) isFirst = false;
    }
    warning.isShared = since !== NEVER;
    warning.insertAfter(this.stream.warnings);
    return isFirst;
  }

  /** `limit` is `setting` after whatever raised it. */
  report(stop: bool, start: i64, now: i64, setting: Setting, limit: f64, period: i32 = 1): void {
    const stream = this.stream;
    const finding = Finding.open(stop, start, now, setting, limit);
    finding.rule = this.name;
    finding.says = this.says;
    finding.tells = this.tells;
    finding.advice = this.advice;
    finding.channel = stream.channel;
    if (!stream.redact) finding.takeSample(this.ring, period);
    stream.add(finding);
  }

  /** Adds a field to the evidence of what was last reported. */
  detail(name: string, value: f64): void {
    this.stream.latest.addDetail(name, value);
  }
}
