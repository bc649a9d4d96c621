/** What was cleaned. It is also the output of `clean --json`. A plain text counts as one row. */
export class CleanTotals {
  /** Rises only when an older reader would misread it. */
  readonly version = 1;
  rows = 0;
  /** Rows that were collapsed, or dropped. */
  looped = 0;
  /** Rows that end in a short loop and were left, since they do not say that they were cut off. */
  doubtful = 0;
  /** Rows that were kept without being checked, and any fault in reading. */
  problems = 0;
  /** Of the model's text alone. */
  bytes = 0;
  /** What collapsing takes out of that. */
  loopBytes = 0;

  get loopShare(): number {
    return shareOf(this);
  }

  toJSON() {
    return { ...this, loopShare: this.loopShare };
  }
}

export const shareOf = ({ loopBytes, bytes }: { loopBytes: number; bytes: number }): number =>
  Number((loopBytes / Math.max(1, bytes)).toPrecision(4));
