// What the kernel asks of JavaScript. Offsets cross as f64, which is exact far past 2^32, and
// every string is a constant.

/** Turns to a rule of the stream that is being opened, and tells whether it is on. */
export declare function startRule(rule: string): bool;

/** One of its settings. Any may be Infinity. */
export declare function readSetting(name: string): f64;

/** How long the request lets this repetition go on, in bytes; 0 if it says nothing of it. */
export declare function allowedBytes(
  slot: usize,
  sample: usize,
  sampleBytes: i32,
  unitBytes: f64,
  isVerbatim: bool,
): f64;

/** Opens a finding. The calls below add to it. */
export declare function found(rule: string, stop: bool, start: f64, offset: f64): void;
export declare function foundSample(sample: usize, sampleBytes: i32): void;
export declare function foundLimit(setting: string, value: f64, limit: f64): void;
export declare function foundWords(says: string, tells: string, advice: string): void;
export declare function foundDetail(name: string, value: f64): void;

/** Every view of the old memory is detached. */
export declare function memoryGrew(): void;

/** Throws, so no caller of the allocator has a failure to check. */
export declare function outOfMemory(): void;
