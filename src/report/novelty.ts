/** Long enough that prose rarely repeats one by chance, and short enough to show a drifting loop. */
const SHINGLE_BYTES = 24;

const BASE = 0x01000193;
/** The weight in the rolling hash of the byte that has just left the shingle. */
const LEAVING = Number(BigInt.asIntN(32, BigInt(BASE) ** BigInt(SHINGLE_BYTES)));

/**
 * For each of `buckets` equal parts of a text, the share of its shingles that were not seen before.
 * It is a picture for the eye, and no rule's own score.
 */
export function novelty(bytes: Uint8Array, buckets: number): number[] {
  const seen = new Set<number>();
  let hash = 0;
  return Array.from({ length: buckets }, (_, bucket) => {
    const from = Math.floor((bucket * bytes.length) / buckets);
    const to = Math.floor(((bucket + 1) * bytes.length) / buckets);
    const before = seen.size;
    for (let at = from; at < to; at++) {
      const left = at < SHINGLE_BYTES ? 0 : Math.imul(bytes[at - SHINGLE_BYTES] ?? 0, LEAVING);
      hash = (Math.imul(hash, BASE) + (bytes[at] ?? 0) - left) | 0;
      seen.add(hash);
    }
    return (seen.size - before) / Math.max(1, to - from);
  });
}
