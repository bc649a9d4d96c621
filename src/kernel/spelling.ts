// The kernel's bytes as printable ASCII, to be inlined. A low byte is one character, and a higher one
// has a prefix. Equal bytes are thus spelt alike wherever they stand, so gzip makes this a tenth
// smaller than it does hex, and a quarter smaller than base64.

const FIRST_DIGIT = 38;
const DIGITS = 86;
/** The prefixes follow the digits. */
const LAST_DIGIT = FIRST_DIGIT + DIGITS - 1;

export function readSpelling(text: string): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(text.length);
  let length = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    const byte = code > LAST_DIGIT ? DIGITS * (code - LAST_DIGIT) + text.charCodeAt(++at) : code;
    bytes[length++] = byte - FIRST_DIGIT;
  }
  return bytes.subarray(0, length);
}
