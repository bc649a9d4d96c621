import { THRESHOLDS } from "../../../src/core/stream-presets.js";
import { times } from "../text.js";
import { finish, Gauge, judgeHigher, staleness, Tally, TILE, tiles } from "./scoring.js";
import { columns, survey } from "./text.js";

function hashWindow(bytes, end, length) {
  const [a, b, c, d] = times(4, (column) => {
    const words = times(length / 16, (row) =>
      bytes.readInt32LE(end - length + 16 * row + 4 * column),
    );
    return BigInt(words.reduce((hash, word) => Math.imul(hash, 0x2c1b3c6d) ^ word) >>> 0);
  });
  return finish(a | (b << 32n), c | (d << 32n));
}

/** Up to eight places in each 64 bytes, chosen by the three bytes that end there. */
function sampleEnds(folded, now) {
  const isChosen = (end) =>
    (folded[end - 1] + 3 * folded[end - 2] + 9 * folded[end - 3]) % 16 === 5;
  const blocks = times(4, (i) => now - TILE + 64 * i).filter((block) => block > 0);
  const ends = blocks.flatMap((block) =>
    times(64, (i) => block + i + 1)
      .filter(isChosen)
      .slice(0, 8),
  );
  return ends.length ? ends : [now];
}

function charge(bytes, now, settings, wording, template) {
  const { tableNumbers, freshPercent } = THRESHOLDS.drift;
  const text = survey(bytes, now);
  const { changes, indexes, fresh, hasLongNumber } = columns(bytes, now);
  const informs =
    (text.digits === 10 && !text.letters) ||
    (changes >= tableNumbers && (hasLongNumber || !text.isWords)) ||
    (indexes >= tableNumbers && !text.isSentences);
  const isFresh = 100 * fresh >= freshPercent * (changes + indexes);
  const templateKind = text.kind[0].toUpperCase() + text.kind.slice(1);
  for (const [gauge, usual, isTable] of [
    [wording, `${text.kind}Bytes`, informs && (text.isRecords || isFresh)],
    [template, `template${templateKind}Bytes`, informs],
  ]) {
    const exemption = isTable ? "tableBytes" : text.isRecords && "recordsBytes";
    const setting = settings[exemption] >= settings[usual] ? exemption : usual;
    gauge.charge(setting, setting === "tableBytes" ? 8 : 1);
  }
}

export default function drift(bytes, settings) {
  const findings = [];
  const [wording, template] = times(2, () => new Gauge(settings, findings));
  const folded = Buffer.from(bytes.toString("latin1").replace(/\d/g, "0"), "latin1");
  const tally = new Tally();
  let sampled = 0;
  for (const now of tiles(bytes)) {
    tally.fit(Math.min(now, 65536));
    for (const end of sampleEnds(folded, now)) {
      for (const [gauge, hash] of [
        [wording, hashWindow(bytes, end, 32)],
        [template, hashWindow(folded, end, 48)],
      ]) {
        const sightings = tally.count(hash);
        gauge.move(staleness(sightings, end - sampled), end);
      }
      sampled = end;
    }
    if (wording.needsCharge || template.needsCharge)
      charge(bytes, now, settings, wording, template);
    judgeHigher(wording, template, now);
  }
  return findings;
}
