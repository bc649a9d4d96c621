import { Config } from "../config/config";
import { Channel } from "../config/presets";
import { post } from "../host/outbox";
import { Arena } from "../memory/arena";
import { Ring } from "../memory/ring";
import { Latches } from "../period/latch";
import { Excuses } from "../prompt/excuses";
import { Finding } from "./finding";
import { NEVER } from "./offsets";
import { Warning } from "./warning";

/** What the rules of one stream share. */
@unmanaged
export class Stream {
  /** The offset of the first stop; NEVER until there is one. */
  stoppedAt: i64;
  ring: Ring;
  /** The head of the list of standing warnings; it is not one itself. */
  warnings: Warning;
  /** What the rules have found since the host last heard, by offset. */
  found: Finding | null;
  /** Null if there is no prompt. */
  excuses: Excuses | null;
  arena: Arena;
  /** For any rule that asks whether the text is an exact cycle. */
  scratch: Latches;
  /** To be read only while the rules are opened. */
  config: Config;
  channel: Channel;
  redact: bool;
  /** Memory for so much text is taken at the start, and not as it comes. */
  expectedBytes: i32;
  /** The finding that was made last. */
  latest: Finding;
  /** The offset of the last one that the host was given. */
  postedTo: i64;
  /** After a stop, where its loop began; -1 for a budget, which saw none. */
  stoppedLoop: i64;

  /** Whether the repetition that began at `start`, and was warned of, goes on. */
  isWarning(start: i64): bool {
    for (let warning = this.warnings.next; warning; warning = warning!.next) {
      if (warning.start === start) return true;
    }
    return false;
  }

  /** See `Excuses.isHindsight`. */
  lookBack(isHindsight: bool): void {
    if (this.excuses) this.excuses!.isHindsight = isHindsight;
  }

  /** Within a tile the rules take turns, so findings do not come in order. */
  add(finding: Finding): void {
    let before: Finding | null = null;
    let after = this.found;
    for (; after && after.offset <= finding.offset; after = after!.next) before = after;
    finding.next = after;
    if (before) before.next = finding;
    else this.found = finding;
    this.latest = finding;
    if (!finding.isStop || finding.offset >= this.stoppedAt) return;
    this.stoppedAt = finding.offset;
    this.stoppedLoop = finding.start;
  }

  /** Dates the stop that was just found from an earlier byte. */
  moveStart(start: i64): void {
    this.stoppedLoop = this.latest.start = min(start, this.latest.start);
  }

  /** Forgets what was found up to an offset. */
  discard(to: i64): void {
    while (this.found && this.found!.offset <= to) this.found = this.found!.close();
  }

  /**
   * Hands the host what was found, up to the first stop: one rule may have read past another's.
   * A stream of bytes is sequence 0, and its token is -1.
   */
  post(sequence: u32, token: f64): void {
    for (let finding = this.found; finding; finding = this.found) {
      this.found = finding.next;
      this.postedTo = finding.offset;
      finding.sequence = sequence;
      finding.token = token;
      post(finding);
      if (finding.isStop) this.discard(NEVER);
    }
  }
}
