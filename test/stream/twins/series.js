// A series of numbers, plainly: lines that are alike but for their numbers, in which each column of
// numbers moves by a fixed stride, and at least one does move.

const NUMBER = /\d+/g;

export function onlyCounts(lines) {
  if (new Set(lines.map((line) => line.replace(NUMBER, "0"))).size > 1) return false;
  const rows = lines.map((line) => line.match(NUMBER).map(Number));
  const strides = rows
    .slice(1)
    .map((row, i) => row.map((value, column) => value - rows[i][column]));
  return new Set(strides.map(String)).size === 1 && strides[0].some(Boolean);
}
