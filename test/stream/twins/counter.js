import { THRESHOLDS } from "../../../src/core/stream-presets.js";
import { times } from "../text.js";
import { Gauge, judgeHigher, tiles } from "./scoring.js";
import { charactersEnding, numbersIn, roleOf, survey } from "./text.js";

const { missRecords, leastNumbers } = THRESHOLDS.series;
const { leadLetters, trialBytes, trialDecimals, trialTurns } = THRESHOLDS.counter;

function pattern(numbers, gauge, needsStride) {
  const stride = (i, lag) => (numbers[i].value - numbers[i - lag].value) | 0;
  const distance = (i, lag) => numbers[i].start - numbers[i - lag].start;
  const fits = (i, lag) =>
    numbers[i].text === numbers[i - lag].text &&
    distance(i, lag) <= 4096 &&
    (!needsStride || stride(i, lag) === stride(i - lag, lag));
  let [lag, moved, missed, inDoubt] = [0, 0, 0, false];

  return {
    gauge,
    recordBytes: 0,
    turns: [],

    take(i) {
      const { text, start, end } = numbers[i];
      const fitted = lag && fits(i, lag);
      inDoubt ||= !fitted;
      if (fitted) this.recordBytes = distance(i, lag);
      if (fitted && stride(i, lag)) {
        moved = i;
        this.turns.push(stride(i, lag) < 0 !== stride(i - lag, lag) < 0);
      }
      if (fitted && i - moved < lag) gauge.move(text.length + end - start, end);
      else if (lag && i - missed >= lag) {
        missed = i;
        gauge.move(-this.recordBytes * missRecords, end);
        if (!gauge.score) lag = 0;
      }
    },

    settle(last, now) {
      const latest = (guess) => times(Math.max(guess, leastNumbers), (i) => last - i);
      const holds = (guess) =>
        latest(guess).every((i) => i >= 2 * guess && fits(i, guess)) &&
        latest(guess).some((i) => stride(i, guess));
      const guess = inDoubt && times(40, (i) => i + 1).find(holds);
      inDoubt = false;
      if (guess) {
        if (!gauge.score) gauge.restart(numbers[last].end);
        [lag, moved] = [guess, latest(guess).find((i) => stride(i, guess))];
        this.recordBytes = distance(last, guess);
      }
      if (now - (numbers[last]?.end ?? 0) <= 4096) return;
      lag = 0;
      gauge.restart(now);
    },
  };
}

function followsWords(bytes, start, now) {
  const lineStart = bytes.lastIndexOf("\n", now - 1) + 1;
  const from = Math.max(3, lineStart, Math.max(start, now - 4096) - 512);
  const isLetter = ({ character }) => /letter|ideograph/.test(roleOf(character));
  return (
    from < start && charactersEnding(bytes, from, start).filter(isLetter).length >= leadLetters
  );
}

export default function counter(bytes, settings) {
  const findings = [];
  const numbers = numbersIn(bytes, 0, bytes.length).map((number, i, all) => ({
    ...number,
    text: bytes.toString("latin1", all[i - 1]?.end ?? 0, number.start),
  }));
  const [counting, trying] = [true, false].map((needsStride) =>
    pattern(numbers, new Gauge(settings, findings), needsStride),
  );
  let last = -1;
  for (const now of tiles(bytes)) {
    while (numbers[last + 1]?.known <= now) {
      counting.take(++last);
      trying.take(last);
    }
    counting.settle(last, now);
    trying.settle(last, now);

    if (counting.gauge.needsCharge) {
      const { charged, setting, start } = counting.gauge;
      const { isSentences, isRecords, newlines } = survey(bytes, now);
      const began = charged ? setting === "sentenceBytes" : followsWords(bytes, start, now);
      const inSentence = isSentences || (!isRecords && !newlines && began);
      counting.gauge.charge(inSentence ? "sentenceBytes" : "recordsBytes");
    }
    if (trying.gauge.needsCharge) {
      const recent = numbers.slice(Math.max(0, last - 31), last + 1);
      const isWhole = recent.filter(({ hasPoint }) => hasPoint).length <= trialDecimals;
      const sweeps = trying.turns.slice(-32).filter(Boolean).length <= trialTurns;
      const isTrial =
        trying.recordBytes >= trialBytes && isWhole && sweeps && survey(bytes, now).isWorking;
      trying.gauge.charge(isTrial ? "trialBytes" : null);
    }
    judgeHigher(counting.gauge, trying.gauge, now);
  }
  return findings;
}
