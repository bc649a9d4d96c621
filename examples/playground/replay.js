import { createStreamGuard } from "loopbrake";

const ROUNDS = 16;
const ROUND_MS = 8;

/** Four characters stand in for a token. The verdict is the same however the text is cut. */
const tokenize = (text) => text.match(/.{1,4}/gsu) ?? [];

/** Feeds a text to a guard as a model would, as far as the caller asks. */
export class Replay {
  findings = [];
  tokensRead = 0;

  constructor(text, options) {
    this.options = options;
    this.tokens = tokenize(text);
    this.bytes = new TextEncoder().encode(text);
    this.guard = createStreamGuard({ ...options, onFinding: (found) => this.findings.push(found) });
  }

  get stopped() {
    return this.guard.finding?.action === "stop";
  }

  get ended() {
    return this.stopped || this.tokensRead === this.tokens.length;
  }

  get bytesRead() {
    return this.stopped ? this.guard.finding.evidence.offset : this.guard.bytes;
  }

  /** The evidence of a repetition that is going on now. A budget claims none. */
  get repetition() {
    const { finding } = this.guard;
    return finding?.rule === "pass-budget" ? undefined : finding?.evidence;
  }

  readUpTo(tokenCount) {
    while (!this.ended && this.tokensRead < tokenCount) {
      this.guard.push(this.tokens[this.tokensRead++]);
    }
  }

  /**
   * Guards the tokens read so far again and again, opening and closing included, because a
   * browser's clock is too coarse for one pass. The best round is the least disturbed.
   */
  measureNanosecondsPerToken() {
    const tokens = this.tokens.slice(0, this.tokensRead);
    const round = () => {
      const start = performance.now();
      let passes = 0;
      for (; performance.now() - start < ROUND_MS; passes++) {
        const guard = createStreamGuard(this.options);
        for (const token of tokens) guard.push(token);
        guard.close();
      }
      return ((performance.now() - start) * 1e6) / (passes * tokens.length);
    };
    return Math.min(...Array.from({ length: ROUNDS }, round));
  }
}
