import { Input } from "../host/input";
import { Shared } from "../memory/shared";

/** Of a longer prompt only this much of each end is kept, which with its record is 256 KiB. */
const END_BYTES = 128 * 1024 - 16;

/** The part of a prompt that is read. The caller is an owner of it. */
export function keepEnds(input: Input): Input {
  if (input.length <= 2 * END_BYTES) {
    Shared.retain(input);
    return input;
  }
  const ends = Input.open(2 * END_BYTES);
  memory.copy(ends.start, input.start, END_BYTES);
  memory.copy(ends.start + END_BYTES, input.end - END_BYTES, END_BYTES);
  return ends;
}

export function countRows(prompt: Input): i32 {
  let rows = 0;
  for (let at = prompt.start; at < prompt.end; at++) rows += i32(load<u8>(at) === 0x0a);
  return rows;
}
