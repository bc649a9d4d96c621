// What kind of text a stream is at present, judged on its last bytes.

import { Ring } from "../memory/ring";
import { Census, takeCensus } from "./census";
import { countPunctuation, Punctuation } from "./punctuation";

declare const dataNumbers: i32;
declare const alphabetLetters: i32;
declare const proseLetterBytes: i32;
declare const proseSigns: i32;
declare const proseIndents: i32;
declare const notationSigns: i32;
declare const wordyLetterBytes: i32;
declare const gridCharacters: i32;
declare const gridLetters: i32;
declare const formulaOperators: i32;
declare const recordMarks: i32;
declare const workingOperators: i32;

export const SURVEY_BYTES: i32 = 512;

export function isGrid(text: Census): bool {
  return text.letters <= gridLetters && text.letters + text.digits + text.signs <= gridCharacters;
}

export enum Kind {
  Prose,
  Notation,
  Data,
}

@unmanaged
export class Survey {
  census: Census;
  punctuation: Punctuation;

  get kind(): Kind {
    const text = this.census;
    if (text.numbers >= dataNumbers) return Kind.Data;
    if (this.hasAlphabet) {
      const isCode = text.allSigns > proseSigns || text.indents > proseIndents;
      return isCode || text.letterBytes < proseLetterBytes ? Kind.Notation : Kind.Prose;
    }
    return text.letters > 0 && text.signs >= notationSigns ? Kind.Notation : Kind.Data;
  }

  /** Free wording soon uses most of its alphabet. Labels, moves and genes do not. */
  get hasAlphabet(): bool {
    return this.census.letters >= alphabetLetters;
  }

  /** All ten digits and no letter, as in the expansion of a constant. */
  get isDigits(): bool {
    return this.census.digits === 10 && !this.census.letters;
  }

  get isRecords(): bool {
    return this.punctuation.marks >= recordMarks;
  }

  /** Mostly words, and not laid out as records. */
  get isWords(): bool {
    return this.census.letterBytes >= wordyLetterBytes && !this.isRecords;
  }

  /** Equations set in sentences or in LaTeX, as a model writes them when it works something out. */
  get isWorking(): bool {
    const marks = this.punctuation;
    return (
      !this.isRecords && marks.operators >= workingOperators && marks.stops + marks.formulas > 0
    );
  }

  get isFormulas(): bool {
    return !this.isRecords && this.punctuation.operators >= formulaOperators;
  }

  get isSentences(): bool {
    return this.isWords && this.punctuation.stops > 0;
  }
}

const result = changetype<Survey>(memory.data(offsetof<Survey>(), 16));

/** Valid until the next census. */
export function survey(ring: Ring, now: i64): Survey {
  result.census = takeCensus(ring, now, SURVEY_BYTES);
  result.punctuation = countPunctuation(ring, now, SURVEY_BYTES);
  return result;
}
