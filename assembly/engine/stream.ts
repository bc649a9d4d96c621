import { Arena } from "../memory/arena";
import { Ring } from "../memory/ring";
import { Latches } from "../period/latch";
import { Warning } from "./warning";

/** What the rules of one stream share. */
@unmanaged
export class Stream {
  /** The number by which the host knows it. */
  id: usize;
  arena: Arena;
  ring: Ring;
  /** For any rule that asks whether the text is an exact cycle. */
  scratch: Latches;
  /** The head of the list of standing warnings; it is not one itself. */
  warnings: Warning;
  /** The offset of the first stop; NEVER until there is one. */
  stoppedAt: i64;
  /** How many have been reported. */
  findings: i32;
  hasPrompt: bool;

  /** Whether the repetition that began at `start`, and was warned of, goes on. */
  isWarning(start: i64): bool {
    for (let warning = this.warnings.next; warning; warning = warning!.next) {
      if (warning.start === start) return true;
    }
    return false;
  }
}
