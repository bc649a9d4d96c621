// Whether the numbers in a text that repeats its wording say anything. Numbers with the same eight
// bytes before them, digits aside, are taken as a column, and each is compared with those above it.

import { Ring } from "../memory/ring";
import { ZERO } from "../text/ascii";
import { within } from "../text/characters";
import { Survey } from "../text/kinds";
import { MAX_NUMBERS, Series, seriesBefore } from "./numbers";

const WINDOW_BYTES = 2048;
/** The latest numbers are judged, and the rest only compared with. */
const JUDGED_NUMBERS = 32;

export enum Numbers {
  /** They stand still or only count, if there are any. */
  Idle,
  /** They are single digits among words, as in a list of moves. */
  Moves,
  /** They change, but mostly to values that their column has had. */
  Few,
  Fresh,
}

const leads = memory.data(MAX_NUMBERS * sizeof<u64>(), 16);

function leadAt(index: i32): u64 {
  return load<u64>(leads + index * sizeof<u64>());
}

/** Single digits follow one another by chance. */
function isIndex(series: Series, index: i32): bool {
  const value = series.at(index).value;
  if (value < 10 || series.at(index).joint) return false;
  for (let other = index + 1; other < min(series.count, index + JUDGED_NUMBERS); other++) {
    if (abs(<i32>(value - series.at(other).value)) === 1) return true;
  }
  return false;
}

/** The nearest number above `from` in its column; `series.count` if there is none. */
function above(series: Series, from: i32): i32 {
  let index = from + 1;
  while (index < series.count && leadAt(index) !== leadAt(from)) index++;
  return index;
}

/** Notes the text before each number, and tells whether any has more than one digit. */
function readLeads(series: Series): bool {
  let hasLongNumber = false;
  for (let index = 0; series.has(index); index++) {
    const numeral = series.at(index);
    const bytes = v128.load(series.ring.at(numeral.start - 8));
    const lead = i64x2.extract_lane(v128.andnot(bytes, within(bytes, ZERO, 10)), 0);
    store<u64>(leads + index * sizeof<u64>(), lead);
    if (numeral.end - numeral.start > 1) hasLongNumber = true;
  }
  return hasLongNumber;
}

/** What the numbers before `now` do, in the `text` that was surveyed there. */
export function readColumns(ring: Ring, now: i64, text: Survey): Numbers {
  const series = seriesBefore(ring, now, WINDOW_BYTES);
  if (!readLeads(series) && text.isWords) return series.count ? Numbers.Moves : Numbers.Idle;
  const isSpeech = text.isSpeech;
  let changes = 0;
  let fresh = 0;
  for (let index = 0; index < min(series.count >> 1, JUDGED_NUMBERS); index++) {
    const value = series.at(index).value;
    let other = above(series, index);
    if (other === series.count || series.at(other).value === value) continue;
    // An index or a time tells records apart, but is no excuse for saying the same again.
    if (isSpeech && (isIndex(series, index) || (text.hasStops && series.isTime(index)))) continue;
    changes++;
    while (other < series.count && series.at(other).value !== value) other = above(series, other);
    if (other === series.count) fresh++;
  }
  if (changes < 2) return Numbers.Idle;
  return 2 * fresh >= changes ? Numbers.Fresh : Numbers.Few;
}
