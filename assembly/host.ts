// What the kernel asks of JavaScript. Offsets cross as f64, which is exact far past 2^32.

export declare function foundPeriod(stop: bool, start: f64, offset: f64, period: i32): void;

/** `period` and `copies` are 0 unless the recycled text is an exact cycle. */
export declare function foundDrift(
  stop: bool,
  start: f64,
  offset: f64,
  period: i32,
  copies: f64,
): void;

export declare function foundDuplicateLines(
  start: f64,
  offset: f64,
  lines: f64,
  duplicates: f64,
): void;

export declare function passedBudget(offset: f64): void;

/** Every view of the old memory is detached. */
export declare function memoryGrew(): void;

/** Throws, so no caller of the allocator has a failure to check. */
export declare function outOfMemory(): void;
