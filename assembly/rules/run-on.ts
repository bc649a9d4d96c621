// The `run-on` rule: words go on and on, and no phrase ever ends. A model that is penalised for
// repeating itself loops this way, through every word that it has not used yet.

import { Setting } from "../config/settings";
import { Look } from "../engine/glance";
import { Rule } from "../engine/rule";
import { LINE, SENTENCE, unitsOf, WORD } from "../novelty/units";
import { Role } from "../text/characters";
import { survey } from "../text/kinds";

declare const leastWords: i32;
declare const shortLetters: i32;

@unmanaged
export class RunOn extends Look {
  speech: Setting;
  salad: Setting;

  open(rule: Rule): void {
    this.turn = 5;
    rule.says = "never ends a sentence in the {span} bytes from byte {start}";
    rule.tells = "run on at length without ending a sentence";
    this.speech = rule.setting("speechBytes");
    this.salad = rule.setting("saladBytes");
  }

  at(now: i64): Setting | null {
    const units = unitsOf(this.ring, now, WORD);
    let words = 0;
    let signs = 0;
    // Speech and lists have joints: short words, and commas.
    let joints = 0;
    while (units.next()) {
      if (units.enderRole & (SENTENCE | LINE)) return null;
      if (units.enderRole === Role.Sign) signs++;
      if (!units.hash) continue;
      words++;
      if (units.characters <= shortLetters || units.enderRole === Role.Comma) joints++;
    }
    // Code and encoded data have a sign or a digit for most words.
    if (words < leastWords || 3 * signs >= 2 * words) return null;
    const hasAlphabet = survey(this.ring, now).hasAlphabet;
    this.isVerbatim = hasAlphabet && 8 * joints < words;
    return this.isVerbatim ? this.salad : this.speech;
  }
}
