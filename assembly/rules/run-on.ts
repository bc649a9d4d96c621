// The `run-on` rule: words go on and on, and no sentence or line ever ends. A model that is
// penalised for repeating itself loops this way, through every word that it has not used yet.

import { Setting } from "../config/settings";
import { Gauge } from "../engine/gauge";
import { nextLook } from "../engine/glance";
import { TILE_BYTES } from "../engine/offsets";
import { Rule } from "../engine/rule";
import { DOT, NEWLINE } from "../text/ascii";
import { codeInTile, matching, Role, roleOf } from "../text/characters";
import { survey } from "../text/kinds";

declare const leastWords: i32;
declare const mostSigns: i32;
declare const shortLetters: i32;
declare const speechPercent: i32;

/** Nearly every tile has a full stop or a newline, which is quicker to find than to read up to. */
function endsPlainly(tile: usize): bool {
  for (let i = 0; i < TILE_BYTES; i += 16) {
    const bytes = v128.load(tile + i);
    if (v128.any_true(v128.or(matching(bytes, DOT), matching(bytes, NEWLINE)))) return true;
  }
  return false;
}

@unmanaged
export class RunOn extends Rule {
  gauge: Gauge;
  speech: Setting;
  salad: Setting;
  // Since the last charge. Speech and lists have joints: short words, and commas.
  words: i32;
  joints: i32;

  open(): void {
    this.says = "never ends a sentence in the {span} bytes from byte {start}";
    this.tells = "run on at length without ending a sentence";
    this.gauge = Gauge.open(this, this.growthSettings());
    this.speech = this.setting("speechBytes");
    this.salad = this.setting("saladBytes");
    this.due = nextLook(0, false);
  }

  read(now: i64): void {
    const gauge = this.gauge;
    if (!gauge.score) {
      gauge.restart(now - TILE_BYTES);
      this.words = this.joints = 0;
    }
    if (this.runsOn(now)) gauge.move(TILE_BYTES, now);
    else gauge.restart(now);

    if (gauge.needsCharge) {
      const isSalad = 100 * this.joints < speechPercent * this.words;
      const setting = isSalad ? this.salad : this.speech;
      gauge.charge(survey(this.ring, now).hasAlphabet ? setting : null);
      this.words = this.joints = 0;
    }
    gauge.judge(now);
    this.due = nextLook(now, gauge.score > 0);
  }

  /** Whether the tile before `now` is words with no end. Encoded data and code are not words. */
  private runsOn(now: i64): bool {
    const ring = this.ring;
    const from = now - TILE_BYTES;
    const text = ring.at(from);
    if (endsPlainly(text)) return false;
    let words = 0;
    let signs = 0;
    let letters = 0;
    for (let i = 0; i < TILE_BYTES; i++) {
      const code = inline.always(codeInTile(ring, from, text, i));
      if (code < 0) continue;
      const role = inline.always(roleOf(code));
      if (role === Role.Stop || role === Role.Newline) return false;
      if (role <= Role.Ideograph) letters++;
      if (role === Role.Letter) continue;
      if (role === Role.Digit || role === Role.Sign) signs++;
      else if (letters) {
        words++;
        this.joints += i32(letters <= shortLetters || role === Role.Comma);
        letters = 0;
      }
    }
    this.words += words;
    return words >= leastWords && signs <= mostSigns;
  }
}
