// The `stutter` rule: word after word has only just been said. Either the text says each several
// times and moves on, so that no block and no phrase recurs, or it has only a few words left.

import { Setting } from "../config/settings";
import { Look } from "../engine/glance";
import { TILE_BYTES } from "../engine/offsets";
import { Rule } from "../engine/rule";
import { finish } from "../novelty/hash";
import { unitsOf, WORD } from "../novelty/units";
import { survey } from "../text/kinds";

declare const stutterPercent: i32;

/** As many as a vector has room for. */
const FEW_WORDS = 8;

@unmanaged
export class Stutter extends Look {
  stop: Setting;
  vocabulary: Setting;

  open(rule: Rule): void {
    rule.says = "says its words over and over in the {span} bytes from byte {start}";
    rule.tells = "said word after word several times over";
    this.stop = rule.setting("stopBytes");
    this.vocabulary = rule.setting("vocabularyBytes");
  }

  at(now: i64): Setting | null {
    const stutters = this.stutters(now);
    if (!stutters && !this.hasFewWords(now)) return null;
    const text = survey(this.ring, now);
    // Labels, moves and chords repeat their few words too, so those get more room.
    this.isVerbatim = stutters && text.hasAlphabet;
    if (this.isVerbatim) return this.stop;
    return text.isWords && !text.isMarkup && !text.census.numbers ? this.vocabulary : null;
  }

  /** Whether the tile is nearly all words that are said again within four. */
  private stutters(now: i64): bool {
    const words = unitsOf(this.ring, now, WORD);
    // The last four words, newest first, and the bytes of each that has not been said twice.
    let recent = i32x4.splat(0);
    let lone = i32x4.splat(0);
    let otherBytes = 0;
    while (words.next() && 100 * otherBytes <= (100 - stutterPercent) * TILE_BYTES) {
      if (!words.hash) {
        otherBytes += words.bytes;
        continue;
      }
      const word = i32x4.splat(finish(words.hash, 0));
      const same = i32x4.eq(recent, word);
      lone = v128.andnot(lone, same);
      otherBytes += i32x4.extract_lane(lone, 3);
      const bytes = i32x4.splat(v128.any_true(same) ? 0 : words.bytes);
      lone = v128.shuffle<u32>(bytes, lone, 0, 4, 5, 6);
      recent = v128.shuffle<u32>(word, recent, 0, 4, 5, 6);
    }
    for (let i = 0; i < 4; i++, lone = v128.shuffle<u32>(lone, lone, 1, 2, 3, 0)) {
      otherBytes += i32x4.extract_lane(lone, 0);
    }
    return 100 * (words.read - otherBytes) >= stutterPercent * TILE_BYTES;
  }

  private hasFewWords(now: i64): bool {
    const words = unitsOf(this.ring, now, WORD);
    let known = i16x8.splat(0);
    let distinct = 0;
    let repeats = 0;
    words.next();
    while (words.next() && distinct <= FEW_WORDS) {
      if (!words.hash) continue;
      const word = i16x8.splat(<i16>finish(words.hash, 0) | 1);
      if (v128.any_true(i16x8.eq(known, word))) repeats++;
      else {
        known = v128.shuffle<u16>(word, known, 0, 8, 9, 10, 11, 12, 13, 14);
        distinct++;
      }
    }
    return distinct <= FEW_WORDS && repeats > FEW_WORDS;
  }
}
