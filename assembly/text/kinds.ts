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
declare const recordMarks: i32;
declare const equationOperators: i32;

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
      return this.isCode || text.letterBytes < proseLetterBytes ? Kind.Notation : Kind.Prose;
    }
    return text.letters > 0 && text.signs >= notationSigns ? Kind.Notation : Kind.Data;
  }

  /** Free wording soon uses most of its alphabet. Labels, moves and genes do not. */
  get hasAlphabet(): bool {
    return this.census.letters >= alphabetLetters;
  }

  get isRecords(): bool {
    return this.punctuation.marks >= recordMarks;
  }

  /** Records, or code. Equations have as many signs as code, but are not indented as it is. */
  get isMarkup(): bool {
    if (this.isRecords) return true;
    return this.isCode && !this.isSentences && (this.isIndented || !this.isEquations);
  }

  get isWords(): bool {
    return this.census.letterBytes >= wordyLetterBytes && !this.isRecords;
  }

  get isSentences(): bool {
    return this.isWords && this.punctuation.stops > 1;
  }

  get isEquations(): bool {
    return this.punctuation.operators >= equationOperators && !this.isRecords;
  }

  private get isCode(): bool {
    return this.census.allSigns > proseSigns || this.isIndented;
  }

  private get isIndented(): bool {
    return this.census.indents > proseIndents;
  }
}

const result = changetype<Survey>(memory.data(offsetof<Survey>(), 16));

/** Valid until the next census. */
export function survey(ring: Ring, now: i64): Survey {
  const bytes = <i32>min<i64>(now, SURVEY_BYTES);
  result.census = takeCensus(ring, now, bytes);
  result.punctuation = countPunctuation(ring, now, bytes);
  return result;
}
