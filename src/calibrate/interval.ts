/** Each end of a 95% interval leaves this much outside. */
const TAIL = 0.025;

/** The chance of `hits` or fewer in `trials`, summed in logarithms so that no term underflows early. */
function atMost(hits: number, trials: number, rate: number): number {
  let logTerm = trials * Math.log1p(-rate);
  let sum = Math.exp(logTerm);
  for (let hit = 1; hit <= hits; hit++) {
    logTerm += Math.log(((trials - hit + 1) / hit) * (rate / (1 - rate)));
    sum += Math.exp(logTerm);
  }
  return sum;
}

function upperBound(hits: number, trials: number): number {
  if (hits >= trials) return 1;
  let [low, high] = [hits / trials, 1];
  while (high - low > 1e-9) {
    const middle = (low + high) / 2;
    if (atMost(hits, trials, middle) > TAIL) low = middle;
    else high = middle;
  }
  return high;
}

/** Clopper and Pearson's exact 95% interval, since approximations flatter counts near zero. */
export function interval(hits: number, trials: number): [low: number, high: number] {
  return [1 - upperBound(trials - hits, trials), upperBound(hits, trials)];
}

/** The most hits whose interval stays within `rate`; -1 if even none would not. */
export function hitsAllowed(trials: number, rate: number): number {
  let [fits, exceeds] = [-1, trials];
  while (exceeds - fits > 1) {
    const middle = Math.floor((fits + exceeds) / 2);
    if (atMost(middle, trials, rate) <= TAIL) fits = middle;
    else exceeds = middle;
  }
  return fits;
}

/** How many trials without a hit it takes to show a rate this low. */
export const trialsNeeded = (rate: number): number => Math.ceil(Math.log(TAIL) / Math.log1p(-rate));
