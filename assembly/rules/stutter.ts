// The `stutter` rule: word after word is said again at once, and then the text moves on, so that no
// block and no phrase recurs. A word that repeats one of the last few adds its bytes. A word that
// is never repeated takes off several times as many, and so does whatever is not a word.

import { Setting } from "../config/settings";
import { Gauge } from "../engine/gauge";
import { nextLook } from "../engine/glance";
import { TILE_BYTES } from "../engine/offsets";
import { Rule } from "../engine/rule";
import { codeInTile, Role, roleOf } from "../text/characters";
import { extendByCharacter } from "../text/hash";
import { survey } from "../text/kinds";

declare const recentWords: i32;
declare const suspectBytes: i32;
declare const relief: i32;
declare const newlineBytes: i32;

/** A stutter shows within a few words. */
const GLANCE_BYTES = 64;

@unmanaged
class Word {
  hash: u64;
  /** Its bytes, until it is known to repeat or to be repeated. */
  loneBytes: i64;
}

@unmanaged
export class Stutter extends Rule {
  gauge: Gauge;
  stop: Setting;
  recent: usize;
  /** Which of the recent words is the oldest. */
  oldest: i32;
  readTo: i64;
  /** Of the word being read; 0 between words. */
  hash: u64;
  lastEnd: i64;

  open(): void {
    this.says = "says word after word several times in the {span} bytes from byte {start}";
    this.tells = "said word after word several times over";
    this.gauge = Gauge.open(this, this.growthSettings());
    this.stop = this.setting("stopBytes");
    this.recent = this.stream.arena.take(recentWords * offsetof<Word>());
    this.due = nextLook(0, false);
  }

  read(now: i64): void {
    const gauge = this.gauge;
    const isGlance = this.readTo !== now - TILE_BYTES;
    const from = now - (isGlance ? GLANCE_BYTES : TILE_BYTES);
    if (isGlance) {
      memory.fill(this.recent, 0, recentWords * offsetof<Word>());
      this.hash = 0;
      this.lastEnd = from;
      gauge.restart(from);
    }
    this.readTo = now;

    const ring = this.ring;
    const text = ring.at(from);
    let hash = this.hash;
    for (let i = 0; i < <i32>(now - from); i++) {
      const code = inline.always(codeInTile(ring, from, text, i));
      if (code < 0) continue;
      const role = inline.always(roleOf(code));
      if (role <= Role.Ideograph) hash = extendByCharacter(hash, code | (code < 0x80 ? 0x20 : 0));
      if (role === Role.Letter) continue;
      if (hash) this.endWord(hash, from + i + 1);
      hash = 0;
      if (role === Role.Newline) gauge.move(-relief * newlineBytes, from + i + 1);
      else if (role === Role.Digit || role === Role.Sign) gauge.move(-relief, from + i + 1);
    }
    this.hash = hash;

    // Labels, moves and chords repeat their few words too, but do not move on.
    if (gauge.needsCharge)
      gauge.charge(survey(this.ring, now).hasAlphabet ? this.stop : null, true);
    gauge.judge(now);
    this.due = nextLook(now, gauge.score >= suspectBytes);
  }

  @inline private word(index: i32): Word {
    return changetype<Word>(this.recent + index * offsetof<Word>());
  }

  private endWord(hash: u64, end: i64): void {
    const bytes = end - this.lastEnd;
    this.lastEnd = end;
    let repeats = false;
    for (let i = 0; i < recentWords; i++) {
      const word = this.word(i);
      if (word.hash !== hash) continue;
      word.loneBytes = 0;
      repeats = true;
    }
    const oldest = this.word(this.oldest);
    this.gauge.move((repeats ? bytes : 0) - relief * oldest.loneBytes, end);
    oldest.hash = hash;
    oldest.loneBytes = repeats ? 0 : bytes;
    if (++this.oldest === recentWords) this.oldest = 0;
  }
}
