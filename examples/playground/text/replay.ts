import { createStreamGuard, type Options, type StreamGuard } from "loopbrake";
import { isStreamFinding, type StreamFinding } from "../../../src/core/verdict.js";
import { type NearMiss, nearMiss } from "./near-miss.js";

const TIMINGS = 8;
const TIMING_MS = 6;

/** Four characters stand in for a token. The verdict is the same however the text is cut. */
const tokenize = (text: string): string[] => text.match(/.{1,4}/gsu) ?? [];

/** Feeds a text to a guard as a model would, as far as the caller asks. */
export class Replay {
  readonly options: Options;
  readonly tokens: string[];
  readonly bytes: Uint8Array;
  readonly guard: StreamGuard;
  readonly findings: StreamFinding[] = [];
  tokensRead = 0;
  /** Known once the text has ended without a stop. */
  nearMiss: NearMiss | undefined;

  constructor(text: string, options: Options) {
    this.options = options;
    this.tokens = tokenize(text);
    this.bytes = new TextEncoder().encode(text);
    this.guard = createStreamGuard({
      ...options,
      onFinding: (finding) => isStreamFinding(finding) && this.findings.push(finding),
    });
  }

  get stop(): StreamFinding | undefined {
    return this.findings.find(({ action }) => action === "stop");
  }

  get ended(): boolean {
    return this.stop !== undefined || this.tokensRead === this.tokens.length;
  }

  get bytesRead(): number {
    return this.stop?.evidence.offset ?? this.guard.bytes;
  }

  /** The repetition that is going on now, or the one that came closest. A budget claims none. */
  get repetition(): { start: number; end: number; period?: number } | undefined {
    const finding = this.nearMiss?.finding ?? this.guard.finding;
    if (!finding || !isStreamFinding(finding) || finding.rule === "pass-budget") return undefined;
    return { ...finding.evidence, end: this.nearMiss ? finding.evidence.offset : this.bytesRead };
  }

  readUpTo(tokenCount: number): void {
    for (const token of this.tokens.slice(this.tokensRead, tokenCount)) {
      if (this.stop) return;
      this.guard.push(token);
      this.tokensRead++;
    }
    if (this.ended && !this.stop) this.nearMiss = nearMiss(this.bytes, this.options);
  }

  /**
   * Guards the tokens read so far again and again, opening and closing included, because a
   * browser's clock is too coarse for one pass. The best timing is the least disturbed.
   */
  measureNanosecondsPerToken(): number {
    const tokens = this.tokens.slice(0, this.tokensRead);
    const timing = () => {
      const start = performance.now();
      let passes = 0;
      for (; performance.now() - start < TIMING_MS; passes++) {
        const guard = createStreamGuard(this.options);
        for (const token of tokens) guard.push(token);
        guard.close();
      }
      return ((performance.now() - start) * 1e6) / (passes * tokens.length);
    };
    return Math.min(...Array.from({ length: TIMINGS }, timing));
  }
}
