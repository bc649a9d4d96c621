// How long a run of copies may go on, by the kind of block that it is made of.

import { Growth, Setting } from "../config/settings";
import { Rule } from "../engine/rule";
import { Ring } from "../memory/ring";
import { hasBlank } from "../text/blanks";
import { takeCensus } from "../text/census";
import { isGrid } from "../text/kinds";
import { Latch } from "./latch";

export declare const blockBytes: i32;
declare const wordLetters: i32;

/** The kind of a block is judged on no more of it than this. */
const CENSUS_BYTES = 2048;

@unmanaged
export class Spans {
  short: Setting;
  text: Setting;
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
  assign(latch: Latch, ring: Ring, now: i64): void {
    const period = latch.period;
    if (period < blockBytes) {
      this.allow(latch, this.short);
      return;
    }
    // Three more bytes than a copy, so that the character at the cut is whole once.
    const block = takeCensus(ring, now, min(period + 3, CENSUS_BYTES));
    if (block.letters >= wordLetters) this.allow(latch, this.text);
    else if (isGrid(block)) this.allowGrid(latch);
    else this.allow(latch, block.hasEquals ? this.equation : this.notation);

    const seenBytes = <i32>min<i64>(now - latch.start, CENSUS_BYTES);
    if (hasBlank(ring, now, seenBytes)) raiseToCopies(latch, this.blankCopies);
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

function raiseToCopies(latch: Latch, copies: Setting): void {
  if (copies.value * latch.period <= latch.span) return;
  latch.setting = copies;
  latch.span = copies.value * latch.period;
}
