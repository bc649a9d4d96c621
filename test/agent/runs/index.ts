// Made-up runs. A stuck one is [name, the step by which it must halt, steps], and a working one,
// which must never be halted or blocked, is [name, steps].

import * as faults from "./faults.js";
import * as kinds from "./kinds.js";
import * as routine from "./routine.js";
import * as trades from "./trades.js";

export { createAgentGuard } from "../../../src/agent/guard.js";
export { play } from "../steps.js";

const tables = [faults, kinds, routine, trades];

export const STUCK = tables.flatMap((table) => table.STUCK);
export const WORKING = tables.flatMap((table) => table.WORKING);
