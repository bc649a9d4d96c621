// The `phrases` rule: a few sentences or lines come back in any order, with any white space. They
// may be too short for `drift`, whose every shingle then spans a new pair of them.

import { Setting } from "../config/settings";
import { Look, stalePercent } from "../engine/glance";
import { TILE_BYTES } from "../engine/offsets";
import { Rule } from "../engine/rule";
import { Arena } from "../memory/arena";
import { finish } from "../novelty/hash";
import { Tally } from "../novelty/tally";
import { LINE, SENTENCE, unitsOf } from "../novelty/units";
import { survey } from "../text/kinds";

@unmanaged
export class Phrases extends Look {
  arena: Arena;
  /** Null until the first look, which most replies end before. */
  tally: Tally | null;
  sentences: Setting;
  formulas: Setting;
  lines: Setting;

  open(rule: Rule): void {
    this.turn = 2;
    rule.says = "goes round a few phrases in the {span} bytes from byte {start}";
    rule.tells = "gone round the same few phrases at length";
    this.sentences = rule.setting("sentenceBytes");
    this.formulas = rule.setting("formulaBytes");
    this.lines = rule.setting("lineBytes");
    this.arena = rule.stream.arena;
  }

  at(now: i64): Setting | null {
    if (!this.tally) this.tally = Tally.open(this.arena);
    // The first is passed over, as it began before the tile. If no sentence ends, lines will do.
    let phrases = unitsOf(this.ring, now, SENTENCE);
    if (!phrases.next()) {
      phrases = unitsOf(this.ring, now, LINE);
      phrases.next();
    }
    const head = phrases.read;
    let fresh = 0;
    let stale = 0;
    let longest = 0;
    while (phrases.next()) {
      if (!phrases.hash) continue;
      longest = max(longest, phrases.bytes);
      if (this.tally!.count(finish(phrases.hash, 0), 1)) stale += phrases.bytes;
      else fresh += phrases.bytes;
    }
    // It takes a few looks to learn a loop's phrases.
    this.isUnsure = 2 * stale > fresh;
    // A long new sentence among stock phrases seldom lies whole in a tile, and shows only at its ends.
    fresh += max(0, head - longest) + max(0, TILE_BYTES - phrases.read - longest);
    return 100 * stale > stalePercent * (stale + fresh) ? this.limitOf(now) : null;
  }

  /** The lines of code, records and grids come back in healthy text, and are left to `drift`. */
  private limitOf(now: i64): Setting | null {
    const text = survey(this.ring, now);
    // Sentences that mostly have numbers are moves, which come back in a good plan.
    this.isVerbatim = text.isSentences && 2 * text.census.numbers < text.punctuation.stops;
    if (this.isVerbatim) return this.sentences;
    if (text.isEquations) return this.formulas;
    return text.isWords && !text.isMarkup ? this.lines : null;
  }
}
