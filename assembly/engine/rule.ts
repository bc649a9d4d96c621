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
// A number that a rule declares (`declare const`) comes from THRESHOLDS in the presets, under the
// name of the rule's file.

import { Growth, Setting } from "../config/settings";
import {
  allowedBytes,
  found,
  foundDetail,
  foundLimit,
  foundSample,
  foundWords,
  readSetting,
} from "../host";
import { Ring } from "../memory/ring";
import { longestCycle } from "../period/cycle";
import { NEVER, TILE_BYTES } from "./offsets";
import { Stream } from "./stream";
import { Warning } from "./warning";

const SAMPLE_BYTES = 96;
const sample = memory.data(SAMPLE_BYTES, 16);

/** Copies out the start of a late copy of a cycle, or with `period` 1 the last bytes. */
function takeSample(ring: Ring, start: i64, now: i64, period: i32): i32 {
  const length = <i32>min<i64>(SAMPLE_BYTES, now - start);
  const from = now - length - ((now - length - start) % period);
  for (let i = 0; i < length; i += 16) v128.store(sample + i, v128.load(ring.at(from + i)));
  return length;
}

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
    setting.value = readSetting(name);
    return setting;
  }

  growthSettings(): Growth {
    const growth = this.create<Growth>();
    growth.rate = readSetting("growthPercent") / (100 * 1024);
    growth.cap = readSetting("grownBytes");
    return growth;
  }

  /**
   * How many bytes the request allows the repetition in `start`..`now`, which is made of items of
   * `unitBytes` (0 if unknown). A count of items excuses no words that come back verbatim.
   */
  askedBytes(start: i64, now: i64, unitBytes: f64, isVerbatim: bool): f64 {
    if (!this.stream.hasPrompt) return 0;
    if (!unitBytes) {
      // A short cycle may be only a part of an item, as a row's zeros are.
      const cycle = longestCycle(this.ring, this.stream.scratch, now);
      if (cycle && cycle.period > TILE_BYTES) unitBytes = cycle.period;
    }
    const sampleBytes = takeSample(this.ring, start, now, 1);
    return allowedBytes(this.stream.id, sample, sampleBytes, unitBytes, isVerbatim);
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
    stream.findings++;
    if (stop) stream.stoppedAt = min(stream.stoppedAt, now);
    found(this.name, stop, <f64>start, <f64>now);
    foundSample(sample, takeSample(this.ring, start, now, period));
    foundLimit(setting.name, setting.value, limit);
    foundWords(this.says, this.tells, this.advice);
  }

  /** Adds a field to the evidence of what was last reported. */
  detail(name: string, value: f64): void {
    foundDetail(name, value);
  }
}
