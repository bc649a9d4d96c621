import { Shared } from "../memory/shared";
import { fail, outOfMemory } from "./errors";

const MOST_BYTES: u32 = 1 << 29;
/** So that a vector can be loaded from any of its bytes. */
const SLACK_BYTES = 16;

/** Bytes that the host has written. They follow the record. */
@unmanaged
export class Input extends Shared {
  length: i32;

  static open(length: i32): Input {
    if (<u32>length > MOST_BYTES) outOfMemory();
    const input = changetype<Input>(Shared.allocate(<i32>offsetof<Input>() + length + SLACK_BYTES));
    input.length = length;
    return input;
  }

  get start(): usize {
    return changetype<usize>(this) + offsetof<Input>();
  }

  get end(): usize {
    return this.start + this.length;
  }
}

let waiting: Input | null = null;

export function beginInput(bytes: i32): usize {
  endInput();
  const input = Input.open(bytes);
  waiting = input;
  return input.start;
}

/** The first so many bytes of what the host wrote; by default all. Retain it to keep it. */
export function readInput(bytes: i32 = -1): Input {
  const input = waiting;
  if (!input || bytes > input.length) fail("BAD_CHUNK", "call input() first, for all the bytes");
  if (bytes >= 0) input!.length = bytes;
  return input!;
}

export function endInput(): void {
  Shared.drop(waiting);
  waiting = null;
}
