/** What `loopbrake proxy --dump-dir` writes. It is scanned afresh, under the scan's own options. */
import { describe } from "../../core/errors.js";
import { CHANNELS } from "../../core/stream-presets.js";
import { fields, idOf, items, type Json, string } from "../../json/read.js";
import { DUMP_FORMAT, DUMP_VERSION } from "../../proxy/dump.js";
import { ENDINGS } from "../ending.js";
import { addRun, type Entry, type Format } from "../format.js";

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
      const info = { format: "proxy-dump", id: idOf(record.request), ending };
      const history = items(record.history).map(fields).filter(isEntry);
      // A dump has no order across lanes, but the stopped one had the last word.
      const lanes = items(record.lanes)
        .map(fields)
        .sort((a, b) => Number(a.lane === record.lane) - Number(b.lane === record.lane));
      if (history.length > 0) addRun(output, { kind: "agent", ...info }, history);
      else if (lanes.length > 0)
        addRun(output, { kind: "generation", ...info }, lanes.map(laneEntry));
      else output.problem("a redacted dump holds no text to scan");
    },
  }),
};
