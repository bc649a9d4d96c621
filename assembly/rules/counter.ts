// The `counter` rule: record after record is the same but for its numbers, and those say nothing.
// Either they only count, or they are tried in the same equations one after another.

import { Setting } from "../config/settings";
import { Look } from "../engine/glance";
import { Rule } from "../engine/rule";
import { findPattern } from "../series/pattern";
import { NEWLINE } from "../text/ascii";
import { asciiLetters, matching } from "../text/characters";
import { survey } from "../text/kinds";

/** The start of a line is sought no farther back than this. */
const LINE_BYTES = 20 * 1024;

@unmanaged
export class Counter extends Look {
  sentences: Setting;
  records: Setting;
  trials: Setting;

  open(rule: Rule): void {
    this.turn = 1;
    rule.says = "changes in nothing but its numbers in the {span} bytes from byte {start}";
    rule.tells = "repeated itself at length with only the numbers changing";
    this.sentences = rule.setting("sentenceBytes");
    this.records = rule.setting("recordsBytes");
    this.trials = rule.setting("trialBytes");
    this.standsAlone = true;
  }

  at(now: i64): Setting | null {
    const pattern = findPattern(this.ring, now);
    if (!pattern) return null;
    this.from = pattern.start;
    this.unitBytes = pattern.recordBytes;
    const text = survey(this.ring, now);
    this.isRecords = text.isRecords;
    if (!pattern.counts) {
      this.isExempt = false;
      return text.isEquations ? this.trials : null;
    }
    // The signs around a caption's times do not make it code.
    const isMarkup = text.hasStops ? text.isRecords || text.isIndented : text.isMarkup;
    this.isExempt = text.census.letters ? isMarkup : !this.interruptsSentence(now);
    return this.isExempt ? this.records : this.sentences;
  }

  /** Whether bare numbers are on a line that began with words. */
  private interruptsSentence(now: i64): bool {
    const ring = this.ring;
    const first = max<i64>(16, now - min(LINE_BYTES, ring.maxSize >> 1));
    for (let end = now; end > first; end -= 16) {
      const bytes = v128.load(ring.at(end - 16));
      if (v128.any_true(matching(bytes, NEWLINE))) break;
      if (i8x16.bitmask(v128.or(bytes, asciiLetters(bytes)))) return survey(ring, end).isWords;
    }
    return false;
  }
}
