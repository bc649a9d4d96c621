@unmanaged
export class Setting {
  name: string;
  value: f64;
}

/** A limit starts at its setting, and grows with the text that came before the repetition. */
@unmanaged
export class Growth {
  /** The share of the setting that each byte earns. */
  rate: f64;
  cap: f64;

  @inline limit(setting: f64, start: i64): f64 {
    // Tested first, since Infinity times a start of 0 is NaN.
    if (setting >= this.cap) return setting;
    return max(setting, min(floor(setting * this.rate * <f64>start), this.cap));
  }
}
