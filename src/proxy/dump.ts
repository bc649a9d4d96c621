/** The file that `loopbrake proxy --dump-dir` writes for each stop, and `loopbrake scan` reads. */

import type { HistoryEntry } from "../conversation/history.js";
import type { Finding } from "../core/verdict.js";
import type { Delta } from "../protocols/protocol.js";

export const DUMP_FORMAT = "loopbrake-dump";

/** Rises only when an older reader would misread a dump. */
export const DUMP_VERSION = 1;

export interface Dump {
  format: typeof DUMP_FORMAT;
  version: typeof DUMP_VERSION;
  /** ISO 8601. */
  time: string;
  /** The request's id, as in the log. */
  request: string;
  /** From the request's W3C `traceparent` header. */
  traceId?: string;
  protocol?: string;
  /** Without the query, which may hold a key. */
  path?: string;
  model?: string;
  finding: Finding;
  /** The lane that was stopped. Absent when an agent rule halted the run. */
  lane?: string;
  /** The whole text of each lane up to the stop. Empty with `redact`, and for an agent rule. */
  lanes: Delta[];
  /** What the agent rules read, when one of them halted the run. Absent with `redact`. */
  history?: HistoryEntry[];
}
