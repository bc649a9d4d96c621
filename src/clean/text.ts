/** Plain text, such as a transcript or a page of OCR: one text of any length, a block at a time. */
import { fenceCloser } from "../stream/trim.js";
import type { Chunks } from "../transcripts/bytes.js";
import { CARRY_BYTES, collapse, type TextEnd } from "./collapse.js";
import type { CleanJob } from "./job.js";

const BLOCK_BYTES = 8 * CARRY_BYTES;

export async function* cleanText(source: Chunks, { options, ending, totals }: CleanJob): Chunks {
  let block: Buffer[] = [];
  let blockBytes = 0;
  let isWhole = true;

  function collapseBlock(end: TextEnd) {
    const collapsed = collapse(Buffer.concat(block), options, end);
    totals.loopBytes += blockBytes - collapsed.kept.length;
    return collapsed;
  }

  for await (const chunk of source) {
    block.push(chunk);
    blockBytes += chunk.length;
    totals.bytes += chunk.length;
    if (blockBytes < BLOCK_BYTES) continue;
    const { kept } = collapseBlock("more");
    yield kept.subarray(0, -CARRY_BYTES);
    block = [kept.subarray(-CARRY_BYTES)];
    blockBytes = Math.min(kept.length, CARRY_BYTES);
    isWhole = false;
  }

  const lineEnd = /\r?\n$/.exec(Buffer.concat(block.slice(-2)).subarray(-2).toString())?.[0] ?? "";
  const { kept, trimmed, doubtful } = collapseBlock(ending);
  Object.assign(totals, {
    rows: 1,
    looped: Number(totals.loopBytes > 0),
    doubtful: Number(doubtful),
  });
  yield kept;
  if (!trimmed) return;
  // Only the whole text can tell a fence that opens from one that closes.
  const text = kept.toString();
  const closer = isWhole ? fenceCloser(text) : "";
  yield Buffer.from((text + closer).endsWith("\n") ? closer : closer + lineEnd);
}
