/** What `loopbrake proxy --dump-dir` writes. It is scanned afresh, under the scan's own options. */

import type { HistoryEntry } from "../../conversation/history.js";
import { describe } from "../../core/errors.js";
import { CHANNELS } from "../../core/stream-presets.js";
import type { Finding } from "../../core/verdict.js";
import { fields, idOf, items, type Json, string } from "../../json/read.js";
import type { Delta } from "../../protocols/protocol.js";
import { ENDINGS, type Ending } from "../ending.js";
import { addRun, type Entry, type Format } from "../format.js";

export const DUMP_FORMAT = "loopbrake-dump";

/** Rises only when an older reader would misread a dump. A new field is no reason. */
export const DUMP_VERSION = 1;

export interface Dump {
  format: typeof DUMP_FORMAT;
  version: typeof DUMP_VERSION;
  /** ISO 8601. The fields from here to `model` are as in the log. */
  time: string;
  request: string;
  requestId?: string;
  traceId?: string;
  protocol?: string;
  path?: string;
  model?: string;
  finding: Finding;
  /** The lane that was stopped. Absent when an agent rule halted the run. */
  lane?: string;
  /** What the guards were given of the request. Absent with `redact`. */
  prompt?: string;
  /** The text of each lane, as far as it was generated. Empty with `redact`, and for an agent rule. */
  lanes: Delta[];
  /** `stopped` if it is absent. Any other is of a reply that was only observed. */
  ending?: Ending;
  /** The reply had more text than the proxy keeps. */
  clipped?: true;
  /** What the agent rules read, when one of them halted the run. Absent with `redact`. */
  history?: HistoryEntry[];
}

const channelOf = ({ channel }: Json) => CHANNELS.find((name) => name === channel) ?? "text";

function laneEntry(lane: Json): Entry {
  return {
    kind: "delta",
    lane: string(lane.lane),
    channel: channelOf(lane),
    text: string(lane.text),
  };
}

function isEntry(entry: Json): entry is Json & Entry {
  if (entry.kind === "text")
    return typeof entry.text === "string" && channelOf(entry) === entry.channel;
  if (entry.kind === "call") return typeof entry.name === "string";
  if (entry.kind === "result") return true;
  return /^(user|feedback|note)$/.test(string(entry.kind)) && typeof entry.text === "string";
}

export const dump: Format = {
  matches: (record) => record.format === DUMP_FORMAT,
  createReader: (output) => ({
    add(record) {
      if (record.version !== DUMP_VERSION) {
        return output.problem(
          `a dump of version ${describe(record.version)} needs a later loopbrake`,
        );
      }
      const ending = ENDINGS.find((name) => name === record.ending) ?? "stopped";
      const info = {
        format: "proxy-dump",
        id: idOf(record.request),
        model: idOf(record.model),
        ending,
      };
      const history = items(record.history).map(fields).filter(isEntry);
      // Lanes are in the order in which they began, but one that was stopped had the last word.
      const isLast = ({ lane }: Json) => Number(ending === "stopped" && lane === record.lane);
      const lanes = items(record.lanes)
        .map(fields)
        .sort((a, b) => isLast(a) - isLast(b));
      const prompt: Entry = { kind: "prompt", text: string(record.prompt) };
      if (record.clipped) output.note("the dump holds only the start of its reply");
      if (history.length > 0) addRun(output, { kind: "agent", ...info }, history);
      else if (lanes.length > 0)
        addRun(output, { kind: "generation", ...info }, [prompt, ...lanes.map(laneEntry)]);
      else output.problem("a redacted dump holds no text to scan");
    },
  }),
};
