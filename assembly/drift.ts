// The `drift` rule: the stream goes on, but little in it is new. One score follows its wording,
// and sees recycled sentences in any order; another ignores the digits, and sees a template with
// a counter.

import { create, destroy } from "./heap";
import { Ring } from "./ring";
import {
  BLOCK_BYTES,
  hashTemplate,
  hashWording,
  MAX_SAMPLES_PER_BLOCK,
  sampleBlock,
  WINDOW_BYTES,
} from "./shingles";
import { ENOUGH_SIGHTINGS, kindOfText, rescore, Staleness } from "./staleness";
import { Tally } from "./tally";

/** The scores are brought up to date, and judged, at multiples of this. */
export const STEP_BYTES: i32 = 256;
const MAX_TALLY_BYTES = 64 * 1024;
const WARN_PRESSURE: f64 = 0.7;

/** The offsets sampled in one step, from its start. */
const samples = memory.data((STEP_BYTES / BLOCK_BYTES) * MAX_SAMPLES_PER_BLOCK, 16);

/** Fills `samples` for the step at `start`, and returns how many there are. */
function sampleStep(ring: Ring, start: i64): i32 {
  let count = 0;
  // The stream's first block has no window behind it.
  for (let block = start ? 0 : BLOCK_BYTES; block < STEP_BYTES; block += BLOCK_BYTES) {
    let chosen = inline.always(sampleBlock(ring, start + block));
    const found = min(<i32>popcnt(chosen), MAX_SAMPLES_PER_BLOCK);
    // Always writing the most there can be spares a branch that no processor could predict.
    for (let i = 0; i < MAX_SAMPLES_PER_BLOCK; i++) {
      store<u8>(samples + count + i, block + <i32>ctz(chosen));
      chosen &= chosen - 1;
    }
    count += found;
  }
  if (count) return count;
  // Text of very few characters may offer no sample of its own.
  store<u8>(samples, STEP_BYTES - 1);
  return 1;
}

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
    return this.template.pressure > this.wording.pressure ? this.template : this.wording;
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
    const worst = this.worst;
    if (worst.pressure < WARN_PRESSURE) {
      this.warnedStart = -1;
      return false;
    }
    if (this.warnedStart >= 0) return worst.pressure >= 1;
    this.warnedStart = worst.start;
    return true;
  }

  private score(ring: Ring, now: i64): void {
    const tally = this.tally;
    const stepStart = now - STEP_BYTES;
    const count = sampleStep(ring, stepStart);
    let sampled = this.sampled;
    let wording = this.wording.score;
    let wordingStart = this.wording.start;
    let template = this.template.score;
    let templateStart = this.template.start;

    for (let i = 0; i < count; i++) {
      const end = stepStart + load<u8>(samples + i) + 1;
      const window = ring.at(end - WINDOW_BYTES);
      const covered = end - sampled;
      sampled = end;

      const wordingSeen = tally.count(inline.always(hashWording(window)), ENOUGH_SIGHTINGS);
      wording = inline.always(rescore(wording, wordingSeen, covered));
      // A stretch starts afresh when the score is zero and the shingle is new.
      wordingStart = select(wordingStart, end, wording | wordingSeen);

      const templateSeen = tally.count(inline.always(hashTemplate(window)), ENOUGH_SIGHTINGS);
      template = inline.always(rescore(template, templateSeen, covered));
      templateStart = select(templateStart, end, template | templateSeen);
    }
    this.sampled = sampled;
    this.wording.update(wording, wordingStart);
    this.template.update(template, templateStart);
  }
}
