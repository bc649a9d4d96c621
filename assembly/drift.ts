// The `drift` rule: the stream goes on, but little in it is new. One score follows its wording,
// and sees recycled sentences in any order; another ignores the digits, and sees a template with
// a counter.

import { create, destroy } from "./heap";
import { Ring } from "./ring";
import { hashStep, STEP_BYTES, shingleAt } from "./shingles";
import { ENOUGH_SIGHTINGS, kindOfText, rescore, Staleness } from "./staleness";
import { Tally } from "./tally";

const MAX_TALLY_BYTES = 64 * 1024;
const WARN_PRESSURE: f64 = 0.7;

@unmanaged
export class DriftRule {
  tally: Tally;
  wording: Staleness;
  template: Staleness;
  /** The offset just after the last sample. */
  sampled: i64;
  /** The start of the stretch that has been warned of; -1 if there is none. */
  warnedStart: i64;

  open(): void {
    this.warnedStart = -1;
    this.wording = create<Staleness>();
    this.template = create<Staleness>();
    this.tally = create<Tally>();
    this.tally.open();
  }

  close(): void {
    if (changetype<usize>(this.tally)) this.tally.close();
    destroy(this.tally);
    destroy(this.wording);
    destroy(this.template);
  }

  /** The score that is nearer its limit. */
  @inline get worst(): Staleness {
    return this.template.outlook > this.wording.outlook ? this.template : this.wording;
  }

  /** Scores the step that ends at `now`, and tells whether there is a finding. */
  step(ring: Ring, now: i64): bool {
    this.tally.fit(<i32>min<i64>(now, MAX_TALLY_BYTES));
    this.score(ring, now);
    if (this.wording.needsCharge || this.template.needsCharge) {
      const kind = kindOfText(ring, now);
      this.wording.charge(kind);
      this.template.charge(kind);
    }
    const warned = this.warnedStart;
    if (warned !== this.wording.start && warned !== this.template.start) this.warnedStart = -1;
    const worst = this.worst;
    if (this.warnedStart >= 0 || worst.outlook < WARN_PRESSURE) return worst.pressure >= 1;
    this.warnedStart = worst.start;
    return true;
  }

  private score(ring: Ring, now: i64): void {
    const tally = this.tally;
    const count = hashStep(ring, now - STEP_BYTES);
    let sampled = this.sampled;
    let wording = this.wording.score;
    let wordingStart = this.wording.start;
    let template = this.template.score;
    let templateStart = this.template.start;

    for (let i = 0; i < count; i++) {
      const shingle = shingleAt(i);
      const end = shingle.end;
      const covered = end - sampled;
      sampled = end;

      const wordingSeen = tally.count(shingle.wording, ENOUGH_SIGHTINGS);
      wording = inline.always(rescore(wording, wordingSeen, covered));
      // A stretch starts afresh when the score is zero and the shingle is new.
      wordingStart = select(wordingStart, end, wording | wordingSeen);

      const templateSeen = tally.count(shingle.template, ENOUGH_SIGHTINGS);
      template = inline.always(rescore(template, templateSeen, covered));
      templateStart = select(templateStart, end, template | templateSeen);
    }
    this.sampled = sampled;
    this.wording.update(wording, wordingStart);
    this.template.update(template, templateStart);
  }
}
