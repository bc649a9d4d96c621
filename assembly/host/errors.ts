// A call fails by writing why and then trapping, so no caller inside the kernel has a failure to
// check. The kernel keeps no stack in its memory, so a trap leaves nothing to unwind.

import { beginOutput, output, say, sayNumbers, write } from "./output";

let hasFailed = false;
/** The sequence that is being worked on, or -1. */
let blamed: f64 = -1;

/** Its message is then said, and `raise` ends it. */
export function beginError(code: string): void {
  beginOutput();
  write('{"code":"');
  say(code);
  write('","message":"');
}

/** Never returns. */
export function raise(): i32 {
  write('"}');
  hasFailed = true;
  return unreachable();
}

export function fail(code: string, message: string, a: f64 = 0, b: f64 = 0, c: f64 = 0): void {
  beginError(code);
  sayNumbers(message, a, b, c);
  raise();
}

/** Names a sequence in the message if memory runs out. */
export function blame(sequence: f64): void {
  blamed = sequence;
}

export function outOfMemory(): void {
  beginError("NO_MEMORY");
  if (blamed >= 0) sayNumbers("Sequence #: ", blamed);
  blamed = -1;
  say("WebAssembly memory has run out, so this stream cannot be guarded. Others are unharmed. ");
  say("Close the guards of finished streams, or lower rules.period.maxPeriodBytes.");
  raise();
}

export function takeError(): usize {
  const text = hasFailed ? output : 0;
  hasFailed = false;
  return text;
}
