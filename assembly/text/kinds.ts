// What kind of text a stream is at present, judged on its last bytes.

import { Ring } from "../memory/ring";
import { Census, takeCensus } from "./census";
import { countPunctuation, Punctuation } from "./punctuation";

declare const dataNumbers: i32;
declare const alphabetLetters: i32;
declare const proseLetterBytes: i32;
declare const proseSigns: i32;
declare const wordyLetterBytes: i32;
declare const gridCharacters: i32;
declare const gridLetters: i32;
declare const plainSigns: i32;
declare const plainLines: i32;
declare const severalMarks: i32;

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
      const isCode = text.allSigns > proseSigns || this.isIndented;
      return isCode || text.letterBytes < proseLetterBytes ? Kind.Notation : Kind.Prose;
    }
    return text.letters > 0 && text.signs >= severalMarks ? Kind.Notation : Kind.Data;
  }

  /** Free wording soon uses most of its alphabet. Labels, moves and genes do not. */
  get hasAlphabet(): bool {
    return this.census.letters >= alphabetLetters;
  }

  get isRecords(): bool {
    return this.punctuation.marks >= severalMarks;
  }

  /** Records, or code. Sentences and equations may have as many signs, but are not also indented. */
  get isMarkup(): bool {
    // A number's point, or the comma after it, is no sign of code.
    const hasSigns = this.census.allSigns - this.census.numbers > proseSigns;
    if (this.isRecords || (hasSigns && this.isIndented)) return true;
    return !this.isSentences && (this.isIndented || (hasSigns && !this.isEquations));
  }

  get isWords(): bool {
    return this.census.letterBytes >= wordyLetterBytes && !this.isRecords;
  }

  /** Words, sentences or a plain list, however much of it the numbers take up. */
  get isSpeech(): bool {
    const isList = this.census.letters > 0 && this.census.signs <= 1;
    return (this.isWords || this.hasStops || isList) && !this.isMarkup;
  }

  get isSentences(): bool {
    return this.isWords && this.hasStops;
  }

  get hasStops(): bool {
    return this.punctuation.stops > 1;
  }

  /** Paragraphs in a page or a program, too long for their tags to make them records. */
  get isTaggedProse(): bool {
    return this.punctuation.closers > 0 && this.kind === Kind.Prose;
  }

  get isPlainProse(): bool {
    const text = this.census;
    const isPlain = text.allSigns + 3 * text.numbers <= plainSigns && text.lines <= plainLines;
    return isPlain && this.isSentences && !this.punctuation.closers && this.kind === Kind.Prose;
  }

  get isEquations(): bool {
    return this.punctuation.operators >= severalMarks && !this.isRecords;
  }

  get isIndented(): bool {
    return this.census.indents > severalMarks;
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
