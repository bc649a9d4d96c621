// The `phrases` rule: a few sentences or lines come back in any order, with any white space. They
// may be too short for `drift`, whose every shingle then spans a new pair of them.

import { Setting } from "../config/settings";
import { Gauge } from "../engine/gauge";
import { nextLook } from "../engine/glance";
import { TILE_BYTES } from "../engine/offsets";
import { Rule } from "../engine/rule";
import { ENOUGH_SIGHTINGS, staleness } from "../engine/staleness";
import { Tally } from "../engine/tally";
import { SPACE } from "../text/ascii";
import { codeInTile, isPlain, Role, roleOf } from "../text/characters";
import { extendByCharacter, finish } from "../text/hash";
import { survey } from "../text/kinds";

declare const leastNewBytes: i32;
declare const sentenceReachBytes: i32;
declare const suspectBytes: i32;
declare const sentenceNumbers: i32;
declare const fieldColons: i32;

function isBlank(role: Role): bool {
  return role === Role.Space || role === Role.Newline;
}

@unmanaged
export class Phrases extends Rule {
  gauge: Gauge;
  sentences: Setting;
  formulas: Setting;
  lines: Setting;
  tally: Tally;
  readTo: i64;
  /** Of the phrase being read; 0 while it has nothing but white space. */
  hash: u64;
  /** Where that phrase began; -1 if it was before this look. */
  start: i64;
  /** Just after the last full stop. */
  stopped: i64;

  open(): void {
    this.says = "goes round a few phrases in the {span} bytes from byte {start}";
    this.tells = "gone round the same few phrases at length";
    this.gauge = Gauge.open(this, this.growthSettings());
    this.sentences = this.setting("sentenceBytes");
    this.formulas = this.setting("formulaBytes");
    this.lines = this.setting("lineBytes");
    this.due = nextLook(0, false);
  }

  read(now: i64): void {
    const gauge = this.gauge;
    const from = now - TILE_BYTES;
    // Most replies end before the first glance, and need no tally.
    if (!this.readTo) this.tally = Tally.open(this.stream.arena);
    if (from !== this.readTo) {
      this.start = -1;
      gauge.restart(from);
    }
    this.readTo = now;

    const ring = this.ring;
    const text = ring.at(from);
    let hash = this.hash;
    let knownBytes: i64 = 0;
    for (let i = 0; i < TILE_BYTES; i++) {
      // Most bytes take this loop, which is three times as fast for having no call in it.
      for (; i < TILE_BYTES && inline.always(isPlain(load<u8>(text + i))); i++) {
        const byte = <i32>load<u8>(text + i);
        hash = select(hash, extendByCharacter(hash, byte), byte === SPACE);
      }
      if (i === TILE_BYTES) break;
      const code = inline.always(codeInTile(ring, from, text, i));
      if (code < 0) continue;
      const role = inline.always(roleOf(code));
      const end = from + i + 1;
      if (role === Role.Stop) this.stopped = end;
      if (
        role === Role.Stop ||
        (role === Role.Newline && end - this.stopped > sentenceReachBytes)
      ) {
        if (hash || this.start < 0) knownBytes += this.endPhrase(hash, end);
        hash = 0;
      } else hash = select(hash, extendByCharacter(hash, code), isBlank(role));
    }
    this.hash = hash;

    if (gauge.needsCharge) this.charge(now);
    gauge.judge(now);
    this.due = nextLook(now, gauge.score > 0 || knownBytes >= suspectBytes);
  }

  /** Returns the phrase's bytes if it has been seen before, and else 0. */
  private endPhrase(hash: u64, end: i64): i64 {
    const start = this.start;
    this.start = end;
    if (start < 0) return 0;
    const sightings = this.tally.count(finish(hash, 0), ENOUGH_SIGHTINGS);
    // A short new line, such as a record's id, counts as much as it would in a shingle.
    const bytes = sightings ? end - start : max<i64>(end - start, leastNewBytes);
    this.gauge.move(staleness(sightings, bytes), end);
    return sightings ? bytes : 0;
  }

  /** The lines of records and grids come back in healthy text, and are left to `drift`. */
  private charge(now: i64): void {
    const text = survey(this.ring, now);
    if (text.isSentences && text.census.numbers < sentenceNumbers) {
      this.gauge.charge(this.sentences, true);
    } else if (text.isFormulas) {
      this.gauge.charge(this.formulas);
    } else {
      const isList = text.isWords && text.punctuation.colons < fieldColons;
      this.gauge.charge(isList ? this.lines : null);
    }
  }
}
