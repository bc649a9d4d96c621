// The `pass-budget` rule: the stream is longer than it may be, whatever it holds.

import { Setting } from "../config/settings";
import { toOffset } from "../engine/offsets";
import { Rule } from "../engine/rule";

@unmanaged
export class PassBudget extends Rule {
  maxBytes: Setting;

  open(): void {
    this.says = "is over budget: more than {limit} bytes in one pass";
    this.tells = "gone over budget";
    this.advice = "Commit to your leading option and act on it.";
    this.maxBytes = this.setting("maxBytes");
    this.due = toOffset(this.maxBytes.value + 1);
  }

  read(_to: i64): void {
    this.report(true, 0, this.due, this.maxBytes, this.maxBytes.value);
    this.detail("limitBytes", this.maxBytes.value);
    this.stream.stoppedLoop = -1;
  }
}
