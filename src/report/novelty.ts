/** Long enough that prose rarely repeats one by chance, and short enough to show a drifting loop. */
const SHINGLE_BYTES = 24;

/**
 * For each of `buckets` equal parts of a text, the share of its shingles that were not seen before.
 * It is a picture for the eye, and no rule's own score.
 */
export function novelty(bytes: Buffer, buckets: number): number[] {
  const text = bytes.toString("latin1");
  const seen = new Set<string>();
  return Array.from({ length: buckets }, (_, bucket) => {
    const from = Math.floor((bucket * text.length) / buckets);
    const to = Math.floor(((bucket + 1) * text.length) / buckets);
    const before = seen.size;
    for (let end = from + 1; end <= to; end++)
      seen.add(text.slice(Math.max(0, end - SHINGLE_BYTES), end));
    return (seen.size - before) / Math.max(1, to - from);
  });
}
