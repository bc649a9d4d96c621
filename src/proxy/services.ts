import type { Planner } from "./planner.js";
import type { Reporter } from "./reporter.js";

/** What the requests on guarded routes share. */
export interface Services {
  planner: Planner;
  reporter: Reporter;
}
