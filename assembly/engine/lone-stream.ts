// A stream of bytes that the host writes, as against a lane of a sequence.
//
// Most streams never need their prompt, and it may be long, so the host can hold it back. A rule that
// asks for it meanwhile is told that all is excused. The host is then asked for it, and the rules
// start again from the first byte. So that they can, it is asked at the latest when the ring is full.

import { Config } from "../config/config";
import { Input } from "../host/input";
import { Arena } from "../memory/arena";
import { Shared } from "../memory/shared";
import { Excuses } from "../prompt/excuses";
import { keepEnds } from "../prompt/prompt";
import { NEVER } from "./offsets";
import { Slot } from "./slot";

export const FOUND = -1;
export const NEEDS_PROMPT = -2;

@unmanaged
export class LoneStream extends Slot {
  /** While this is set, the stream is an owner of its config. */
  awaitsPrompt: bool;

  static begin(config: Config, hasPrompt: bool): LoneStream {
    const arena = Arena.open();
    const lone = arena.create<LoneStream>();
    lone.awaitsPrompt = hasPrompt && config.heedsPrompt;
    lone.open(arena, config, config.channel, lone.awaitsPrompt ? Excuses.open(arena, null) : null);
    arena.keep();
    if (lone.awaitsPrompt) Shared.retain(config);
    return lone;
  }

  close(): void {
    const stream = this.stream;
    if (this.awaitsPrompt) Shared.drop(stream.config);
    if (stream.excuses) Shared.drop(stream.excuses!.prompt);
    stream.discard(NEVER);
    stream.arena.close();
  }

  /** Returns FOUND, NEEDS_PROMPT, or how many bytes must come before there can be a finding. */
  @inline take(written: i32): i32 {
    this.advance(written);
    if (this.awaitsPrompt && (this.wasAsked || this.length >= this.ring.maxSize)) {
      return NEEDS_PROMPT;
    }
    if (!this.stream.found) return this.untilDue;
    this.stream.post(0, -1);
    return FOUND;
  }

  givePrompt(input: Input): void {
    if (!this.awaitsPrompt) return;
    const stream = this.stream;
    stream.excuses!.prompt = keepEnds(input);
    if (this.wasAsked) {
      stream.discard(NEVER);
      this.startRules();
      stream.discard(stream.postedTo);
    }
    this.awaitsPrompt = false;
    Shared.drop(stream.config);
  }

  /** Returns NEEDS_PROMPT, or else as `suspect`. With `tells`, the finding is posted. */
  suspected(tells: bool): i64 {
    const start = this.suspect(tells);
    if (this.awaitsPrompt && this.wasAsked) return NEEDS_PROMPT;
    this.stream.post(0, -1);
    return start;
  }

  private get wasAsked(): bool {
    return this.stream.excuses!.wasAskedEarly;
  }
}
