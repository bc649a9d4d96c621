import { THRESHOLDS } from "../../../src/core/stream-presets.js";

export default function duplicateLines(bytes, { warnPercent, minLineBytes, minRecurringLines }) {
  const findings = [];
  const [seen, recurring] = [new Set(), new Set()];
  let [lines, duplicates, freshInARow, start, warned] = [0, 0, 0, undefined, false];
  for (const { 0: raw, index } of bytes.toString("latin1").matchAll(/[^\n]*\n/gy)) {
    const words = raw.replace(/[A-Z]/g, (capital) => capital.toLowerCase()).match(/[^\0- ]+/g);
    const line = words?.join(" ") ?? "";
    if (line.length < minLineBytes) continue;
    lines++;
    if (!seen.has(line)) {
      seen.add(line);
      if (++freshInARow < THRESHOLDS["duplicate-lines"].freshLines) continue;
      [start, warned] = [undefined, false];
      continue;
    }
    freshInARow = 0;
    duplicates++;
    recurring.add(line);
    start ??= index;
    if (warned || recurring.size < minRecurringLines) continue;
    warned = 100 * duplicates >= warnPercent * lines;
    const met = { setting: "warnPercent", limit: warnPercent, lines, duplicates };
    if (warned) findings.push({ action: "warn", start, offset: index + raw.length, ...met });
  }
  return findings;
}
