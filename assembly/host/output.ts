// The JSON text that a host is handed: a finding, or an error. It is written in one fixed place,
// so it can be had when memory has run out. `write` adds JSON, and `say` adds to a string in it.

/** Twice the longest text, which is a finding whose sample needs an escape for every byte. */
const OUTPUT_BYTES = 4096;

export const output = memory.data(OUTPUT_BYTES + 1);
let length = 0;

export function beginOutput(): void {
  length = 0;
}

function put(byte: i32): void {
  store<u16>(output + length, byte);
  length = min(length + 1, OUTPUT_BYTES - 1);
}

/** The kernel's own strings are all ASCII. */
export function codeAt(text: string, at: i32): i32 {
  return load<u16>(changetype<usize>(text) + at * sizeof<u16>());
}

/** Whether the bytes in `from`..`to` are this text. */
export function spells(from: usize, to: usize, text: string): bool {
  if (<i32>(to - from) !== text.length) return false;
  for (let at = 0; at < text.length; at++) {
    if (<i32>load<u8>(from + at) !== codeAt(text, at)) return false;
  }
  return true;
}

export function write(json: string): void {
  for (let at = 0; at < json.length; at++) put(codeAt(json, at));
}

/** JSON has no Infinity, but this is read as it. */
export function writeNumber(value: f64): void {
  if (value < Infinity) sayNumber(value);
  else write("1e999");
}

export function sayByte(byte: i32): void {
  if (byte < 0x20) {
    write("\\u00");
    put(0x30 + (byte >> 4));
    put(codeAt("0123456789abcdef", byte & 15));
    return;
  }
  if (byte === 0x22 || byte === 0x5c) put(0x5c);
  put(byte);
}

export function say(text: string): void {
  for (let at = 0; at < text.length; at++) sayByte(codeAt(text, at));
}

export function sayBytes(from: usize, to: usize): void {
  for (let at = from; at < to; at++) sayByte(load<u8>(at));
}

/** To the nearest whole number. */
export function sayNumber(value: f64): void {
  if (value < 0) put(0x2d);
  if (abs(value) < Infinity) putDigits(<u64>nearest(abs(value)));
  else write(abs(value) === Infinity ? "Infinity" : "NaN");
}

function putDigits(whole: u64): void {
  if (whole >= 10) putDigits(whole / 10);
  put(0x30 + <i32>(whole % 10));
}

/** Each `#` in the text stands for the next of the numbers. */
export function sayNumbers(text: string, first: f64, second: f64 = 0, third: f64 = 0): void {
  for (let at = 0, said = 0; at < text.length; at++) {
    const code = codeAt(text, at);
    if (code !== 0x23) sayByte(code);
    else sayNumber(++said === 1 ? first : said === 2 ? second : third);
  }
}
