const BYTE_ORDER_MARKS: Record<string, string> = { "255,254": "utf-16le", "254,255": "utf-16be" };

/** For a file that starts with these bytes: UTF-8, unless its byte-order mark says UTF-16. */
export const decoderFor = ([first, second]: Uint8Array) =>
  new TextDecoder(BYTE_ORDER_MARKS[`${first},${second}`]);

/** A whole file's text, without its byte-order mark. */
export const decode = (bytes: Uint8Array): string => decoderFor(bytes).decode(bytes);
