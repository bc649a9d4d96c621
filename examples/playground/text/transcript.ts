import type { Finding } from "loopbrake";
import { element } from "../dom.js";
import type { Replay } from "./replay.js";

/** Copies shorter than this share a stripe, or a run of one letter would be a stripe a letter. */
const LEAST_STRIPE_BYTES = 8;

/** How much of the text after a stop is shown, struck out. */
const UNSPENT_BYTES = 120;

/** A place where the drawing changes: a flag goes in, or the stripe that `mark` names begins. */
interface Cut {
  offset: number;
  finding?: Finding;
  mark?: "copy" | "next-copy" | "none";
}

const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** Offsets are UTF-8 bytes and may fall inside a character, which then goes to the earlier side. */
function textBetween(bytes: Uint8Array, start: number, end: number): string {
  const boundary = (at: number): number =>
    ((bytes[at] ?? 0) & 0xc0) === 0x80 ? boundary(at + 1) : at;
  return decoder.decode(bytes.subarray(boundary(start), boundary(end)));
}

function flag({ action, rule }: Finding): HTMLElement {
  const span = element("span", { className: `flag ${action}` });
  span.dataset.label = `${action}: ${rule}`;
  return span;
}

/** One stripe for each copy, or one in all for a loop with no period. */
function stripes({ repetition }: Replay): Cut[] {
  if (!repetition) return [];
  const { start, end, period = end - start } = repetition;
  const width = period * Math.ceil(LEAST_STRIPE_BYTES / period);
  const starts = Array.from(
    { length: Math.ceil((end - start) / width) },
    (_, index): Cut => ({ offset: start + index * width, mark: index % 2 ? "next-copy" : "copy" }),
  );
  return [...starts, { offset: end, mark: "none" }];
}

/** Draws the text read so far, with its copies striped and a flag where each finding landed. */
export function drawTranscript(container: HTMLElement, replay: Replay): void {
  const { bytes, bytesRead, findings, stop, nearMiss } = replay;
  const cuts: Cut[] = [
    ...findings.map((finding) => ({ offset: finding.evidence.offset, finding })),
    ...stripes(replay),
    { offset: bytesRead },
  ];

  const page = new DocumentFragment();
  let drawn = 0;
  let mark = "none";
  for (const cut of cuts.sort((a, b) => a.offset - b.offset)) {
    const text = textBetween(bytes, drawn, cut.offset);
    if (text) page.append(mark === "none" ? text : element("mark", { className: mark }, text));
    if (cut.finding) page.append(flag(cut.finding));
    mark = cut.mark ?? mark;
    drawn = cut.offset;
  }
  if (stop) page.append(element("s", {}, textBetween(bytes, drawn, drawn + UNSPENT_BYTES)));
  container.replaceChildren(page);
  const closest = nearMiss && container.querySelector("mark");
  container.scrollTop = closest
    ? closest.offsetTop - container.clientHeight / 3
    : container.scrollHeight;
}
