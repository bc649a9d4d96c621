// The `stutter` rule: word after word has only just been said. Either the text says each several
// times and moves on, so that no block and no phrase recurs, or it has only a few words left.

import { Setting } from "../config/settings";
import { Look, stalePercent } from "../engine/glance";
import { TILE_BYTES } from "../engine/offsets";
import { Rule } from "../engine/rule";
import { finish } from "../novelty/hash";
import { Recent } from "../novelty/recent";
import { unitsOf, WORD } from "../novelty/units";
import { Numbers, readColumns } from "../series/columns";
import { NEWLINE, ZERO } from "../text/ascii";
import { survey } from "../text/kinds";

/** A tile with this many new words is read no further. */
const PLENTY_WORDS = 12;

@unmanaged
export class Stutter extends Look {
  stop: Setting;
  vocabulary: Setting;
  records: Setting;
  recent: Recent;

  open(rule: Rule): void {
    this.turn = 3;
    rule.says = "says its words over and over in the {span} bytes from byte {start}";
    rule.tells = "said word after word several times over";
    this.stop = rule.setting("stopBytes");
    this.vocabulary = rule.setting("vocabularyBytes");
    this.records = rule.setting("recordsBytes");
    this.recent = Recent.open(rule.stream.arena);
  }

  at(now: i64): Setting | null {
    this.isVerbatim = this.stutters(now) && survey(this.ring, now).hasAlphabet;
    this.isExempt = false;
    return this.isVerbatim ? this.stop : this.vocabularyLimit(now);
  }

  /** Whether the tile is nearly all words that are said again within four. */
  private stutters(now: i64): bool {
    const words = unitsOf(this.ring, now, WORD);
    // The last four words, newest first, and the bytes of each that has not been said twice.
    let recent = i32x4.splat(0);
    let lone = i32x4.splat(0);
    let otherBytes = 0;
    while (words.next() && 100 * otherBytes <= (100 - stalePercent) * TILE_BYTES) {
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
    return 100 * (words.read - otherBytes) >= stalePercent * TILE_BYTES;
  }

  /** The limit for a tile whose words and signs, but for one, are all among the last few. */
  private vocabularyLimit(now: i64): Setting | null {
    const words = unitsOf(this.ring, now, WORD);
    let all = 0;
    let fresh = 0;
    let hasLines = false;
    for (words.next(); fresh < PLENTY_WORDS && words.next(); ) {
      if (words.ender === NEWLINE) hasLines = true;
      if (!words.hash && <u32>(words.ender - ZERO) < 10) continue;
      all++;
      fresh += i32(this.recent.add(finish(words.hash || words.ender, 0)));
    }
    this.isUnsure = fresh > 1 && fresh < PLENTY_WORDS && all > 2 * fresh;
    if (fresh > 1) return null;

    const text = survey(this.ring, now);
    const census = text.census;
    if (census.numbers && !text.isSpeech) return null;
    const numbers = census.numbers ? readColumns(this.ring, now, text) : Numbers.Idle;
    if (numbers > Numbers.Moves) return null;
    // One long word has few letters left, or else is a script without spaces.
    if (all <= 2 * fresh && text.hasAlphabet) return null;
    // Moves, labels, genes and drawings are made of a few things too, so those get more room.
    this.isExempt = census.letters
      ? numbers === Numbers.Moves || text.isMarkup || !all
      : hasLines && census.signs > 0;
    return this.isExempt ? this.records : this.vocabulary;
  }
}
