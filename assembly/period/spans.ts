// How long a run of copies may go on, by the kind of block that it is made of.

import { Growth, Setting } from "../config/settings";
import { Rule } from "../engine/rule";
import { Ring } from "../memory/ring";
import { hasBlank } from "../text/blanks";
import { takeCensus } from "../text/census";
import { isGrid, SURVEY_BYTES, survey } from "../text/kinds";
import { Latch } from "./latch";

export declare const blockBytes: i32;
declare const wordLetters: i32;

/** The kind of a block is judged on no more of it than this. */
const CENSUS_BYTES = 2048;

export enum BlockKind {
  /** It has a letter. */
  Words,
  Signs,
  Grid,
}

@unmanaged
export class Spans {
  short: Setting;
  text: Setting;
  markup: Setting;
  notation: Setting;
  equation: Setting;
  data: Setting;
  dataCopies: Setting;
  blankCopies: Setting;
  growth: Growth;
  /** The least setting for any block that is not short. */
  leastForBlock: f64;

  static open(rule: Rule): Spans {
    const spans = rule.create<Spans>();
    spans.short = rule.setting("shortSpanBytes");
    spans.text = rule.setting("textSpanBytes");
    spans.markup = rule.setting("markupSpanBytes");
    spans.notation = rule.setting("notationSpanBytes");
    spans.equation = rule.setting("equationSpanBytes");
    spans.data = rule.setting("dataSpanBytes");
    spans.dataCopies = rule.setting("dataCopies");
    spans.blankCopies = rule.setting("blankCopies");
    spans.growth = rule.growthSettings();
    spans.leastForBlock = min(
      min(spans.text.value, spans.data.value),
      min(spans.notation.value, spans.equation.value),
    );
    return spans;
  }

  /** The least span that a run with this period could have, if it began at `start`. */
  least(period: i32, start: i64): f64 {
    return this.growth.limit(period < blockBytes ? this.short.value : this.leastForBlock, start);
  }

  countsCopies(setting: Setting): bool {
    return setting === this.dataCopies || setting === this.blankCopies;
  }

  /** Gives a latch its span, and the setting that this comes from. */
  assign(latch: Latch, ring: Ring, now: i64): BlockKind {
    const period = latch.period;
    // The block is read at the end of a copy, so that its kind is the same whenever that is done.
    const end = now - ((now - latch.start) % period);
    // Three more bytes than a copy, so that the character at the cut is whole once.
    const bytes = min(period + 3, CENSUS_BYTES);
    const block = takeCensus(ring, end, bytes);
    const kind = block.letters ? BlockKind.Words : BlockKind.Signs;
    latch.isVerbatim = false;
    if (period < blockBytes) {
      this.allow(latch, this.short);
      return kind;
    }
    const isRow = isGrid(block);
    const hasSigns = block.signs > 0;
    if (isRow) {
      this.allowGrid(latch);
      // A sum may have as few characters as a row.
      latch.isVerbatim = block.hasEquals && block.digits > 0;
    } else {
      const isWords = block.letters >= wordLetters;
      const usual = isWords ? this.text : block.hasEquals ? this.equation : this.notation;
      const isMarkup = kind === BlockKind.Words && hasMarkup(ring, end, bytes);
      this.allow(latch, isMarkup && this.markup.value > usual.value ? this.markup : usual);
      latch.isVerbatim = !isMarkup;
    }

    const seenBytes = <i32>min<i64>(end - latch.start, CENSUS_BYTES);
    if (hasSigns && hasBlank(ring, end, seenBytes)) {
      raiseToCopies(latch, this.blankCopies);
      latch.isVerbatim = false;
    }
    return isRow ? BlockKind.Grid : kind;
  }

  private allow(latch: Latch, span: Setting): void {
    latch.setting = span;
    latch.span = this.growth.limit(span.value, latch.start);
  }

  /** A narrow grid outgrows any plausible height long before it has a wide grid's bytes. */
  private allowGrid(latch: Latch): void {
    this.allow(latch, this.notation);
    raiseToCopies(latch, this.dataCopies);
    if (this.growth.limit(this.data.value, latch.start) < latch.span) this.allow(latch, this.data);
  }
}

function hasMarkup(ring: Ring, end: i64, bytes: i32): bool {
  for (let back = 0; back < bytes; back += SURVEY_BYTES) {
    const text = survey(ring, end - back);
    // A long passage of prose may quote a tag or a call.
    if (text.isMarkup || (text.punctuation.closers && bytes < 2 * SURVEY_BYTES)) return true;
  }
  return false;
}

function raiseToCopies(latch: Latch, copies: Setting): void {
  if (copies.value * latch.period <= latch.span) return;
  latch.setting = copies;
  latch.span = copies.value * latch.period;
}
