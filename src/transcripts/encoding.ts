export type Encoding = "utf-8" | "utf-16le" | "utf-16be";

export const SAMPLE_BYTES = 512;

/** Tells the encoding from a byte-order mark, or else from where ASCII in UTF-16 has its zeros. */
export function detectEncoding(head: Uint8Array): Encoding {
  if (head[0] === 0xff && head[1] === 0xfe) return "utf-16le";
  if (head[0] === 0xfe && head[1] === 0xff) return "utf-16be";
  const sample = head.subarray(0, SAMPLE_BYTES);
  const zerosAt = (parity: number) =>
    sample.filter((byte, at) => !byte && at % 2 === parity).length;
  const [even, odd] = [zerosAt(0), zerosAt(1)];
  if (Math.max(even, odd) <= sample.length / 8) return "utf-8";
  if (odd > even * 8) return "utf-16le";
  return even > odd * 8 ? "utf-16be" : "utf-8";
}

/** A whole file's text, without its byte-order mark. */
export function decode(bytes: Uint8Array): string {
  return new TextDecoder(detectEncoding(bytes)).decode(bytes);
}
