/** One pass: how much of it was new, and its text with the loop marked. */
import type { StreamFinding } from "../core/verdict.js";
import type { Excerpt } from "../scan/excerpt.js";
import type { Located } from "../scan/result.js";
import { count, number } from "../scan/wording.js";
import { BOTTOM, band, chart, curve, label, scale, TOP, upright } from "./chart.js";
import { type Html, html } from "./html.js";
import { novelty } from "./novelty.js";
import { badge, happening } from "./verdict.js";

const BUCKETS = 160;
const LEAST_BUCKET_BYTES = 32;
/** Past this many, marks for the copies would run together. */
const MAX_COPY_MARKS = 60;
const CONTEXT_BYTES = 160;
/** The chart ends at this multiple of the stop, or a long tail would squeeze the loop out of sight. */
const CHART_REACH = 3;
/** Shown at each end of a long loop. */
const LOOP_BYTES = 3000;

interface View {
  finding: Located<StreamFinding>;
  text: Buffer;
  /** The stream's offset at the first byte of `text`, and its whole length. */
  from: number;
  bytes: number;
  /** A budget marks no loop, so there it equals the offset. */
  start: number;
  /** Both are 0 unless the whole loop is copies of one block. */
  period: number;
  copies: number;
}

function noveltyChart({ finding, from, bytes, start, period, copies, ...view }: View): Html {
  const { offset } = finding.evidence;
  const stopped = finding.action === "stop";
  const text = view.text.subarray(0, stopped ? (offset - from) * CHART_REACH : Infinity);
  const to = from + text.length;
  const x = scale(from, to);
  const shares = novelty(
    text,
    Math.max(2, Math.min(BUCKETS, Math.floor(text.length / LEAST_BUCKET_BYTES))),
  );
  const across = scale(0, shares.length - 1);
  const marks = Array.from(
    { length: copies <= MAX_COPY_MARKS ? copies : 0 },
    (_, copy) => start + copy * period,
  );
  const verdict = happening(finding);
  const parts = html`
    ${band("loop", x(start), x(offset))}${stopped && band("saved", x(offset), 100)}
    ${curve(
      "new",
      shares.map((share, bucket) => [across(bucket), share * 100]),
    )}
    ${marks.filter((at) => at >= from).map((at) => upright("copy", x(at)))}
    ${upright(finding.action, x(offset))}${label(finding.action, x(offset), TOP - 10, verdict)}
    ${label("axis", 0, BOTTOM + 16, `byte ${number(from)}`)}
    ${label("axis", 100, BOTTOM + 16, to < bytes ? `${number(to)} of ${number(bytes)}` : number(to))}`;
  return chart(`The share of new text along the stream. ${verdict}`, BOTTOM + 22, parts, {
    new: "share of the text that is new",
    loop:
      start < offset &&
      (copies > 1 ? `${count(copies, "copy", "copies")} of ${count(period, "byte")}` : "the loop"),
    saved: stopped && "saved by the stop",
  });
}

function loopText({ finding, text, from, bytes, start, period }: View): Html {
  const { offset } = finding.evidence;
  /** Moves on to the start of a character, so that none is cut in two. */
  const index = (at: number) => {
    let inside = Math.max(0, at - from);
    while (((text[inside] ?? 0) & 0xc0) === 0x80) inside++;
    return inside;
  };
  const slice = (begin: number, end: number) => text.toString("utf8", index(begin), index(end));
  const gap = (length: number) =>
    length > 0 && html`<span class="gap">${count(length, "byte")} not shown</span>`;
  const marked = (begin: number, end: number) => {
    // Copies of a few bytes are marked in groups, or the page would be all tags.
    const stride = period ? period * Math.ceil(16 / period) : Infinity;
    const marks: Html[] = [];
    for (let at = begin; at < end; ) {
      const next = Math.min(end, start + (Math.floor((at - start) / stride) + 1) * stride);
      marks.push(html`<mark>${slice(at, next)}</mark>`);
      at = next;
    }
    return marks;
  };
  const space = text.lastIndexOf(" ", Math.max(0, start - from - CONTEXT_BYTES)) + 1;
  const first = Math.max(from, Math.min(start, from + space), start - 2 * CONTEXT_BYTES);
  const loopStart = Math.max(from, start);
  const headEnd = Math.min(offset, loopStart + LOOP_BYTES);
  const tailStart = Math.max(headEnd, offset - LOOP_BYTES);
  const last = Math.min(bytes, offset + CONTEXT_BYTES);
  const loop = [marked(loopStart, headEnd), gap(tailStart - headEnd), marked(tailStart, offset)];
  const after = html`<span class="after">${slice(offset, last)}</span>`;
  return html`<pre class="text" tabindex="0" dir="auto">${[gap(first), slice(first, loopStart), loop, badge(finding), after, gap(bytes - last)]}</pre>`;
}

export function renderPass(
  finding: Located<StreamFinding>,
  excerpt: Excerpt,
  redact: boolean,
): Html {
  const { evidence } = finding;
  const text = Buffer.from(excerpt.around(evidence.offset));
  const { from, bytes } = excerpt;
  // An early warning in a very long stream has left the excerpt.
  if (evidence.offset <= from) return html``;
  const start = finding.rule === "pass-budget" ? evidence.offset : evidence.start;
  const { period = 0, copies = 0 } = "period" in evidence ? evidence : {};
  const exact = copies === Math.floor((evidence.offset - start) / period);
  const cycle = exact ? { period, copies } : { period: 0, copies: 0 };
  const view = { finding, text, from, bytes, start, ...cycle };
  return html`${noveltyChart(view)}${!redact && loopText(view)}`;
}
