import { asUtf8, type Chunks, gunzipped, Rewindable } from "../transcripts/bytes.js";
import { decode, decoderFor } from "../transcripts/encoding.js";
import { detectFraming, HEAD_BYTES } from "../transcripts/framing.js";
import type { CleanJob } from "./job.js";
import { cleanRows, parseRow } from "./rows.js";
import { cleanText } from "./text.js";

/** Whether a file is JSON Lines, or else plain text. Cutting into any other would break it. */
function hasRows(head: string, file: string): boolean {
  const framing = detectFraming(head, file);
  if (framing === "sse" || typeof framing === "object") {
    const what = framing === "sse" ? "a captured stream" : framing.unreadable;
    throw new Error(`${what}, not JSON Lines or plain text; --text cleans it as plain text`);
  }
  // A transcript may open with a bracket too: "[00:01.000 --> 00:04.000] Hello".
  const opening = /^\s*(\[\s*[[{"]|\{)/.exec(head)?.[1];
  if (framing !== "text" && !opening?.startsWith("[")) {
    if (/^[^\n]*\r\{/.test(head))
      throw new Error("its lines end in CR alone; save it with LF or CRLF");
    const lines = head.split("\n");
    // The last line may be a row that is longer than the head.
    if (lines.some(parseRow) || lines.at(-1)?.startsWith('{"')) return true;
  }
  if (framing !== "json" || !opening) return false;
  throw new Error(
    "this JSON does not have one row a line; convert it with jq -c '.[]', or clean it as plain text with --text",
  );
}

/** The cleaned bytes of a file. One that cannot be cleaned is refused here, before any is asked for. */
export async function clean(source: Chunks, file: string, job: CleanJob): Promise<Chunks> {
  const input = new Rewindable(gunzipped(source));
  const head = await input.head(HEAD_BYTES);
  // UTF-8 is left undecoded, so that its mark, and any broken character, come out as they went in.
  const bytes = decoderFor(head).encoding === "utf-8" ? input.rest() : asUtf8(input.rest());
  if (!job.text && (head.length === 0 || hasRows(decode(head), file))) return cleanRows(bytes, job);
  if (job.drop || (job.field ?? job.score) !== undefined) {
    throw new Error("this is plain text, which has no rows for --drop, --field or --score");
  }
  return cleanText(bytes, job);
}
