/** Copies shorter than this share a stripe, or a run of one letter would be a stripe a letter. */
const LEAST_STRIPE_BYTES = 8;

/** How much of the text after a stop is shown, struck out. */
const UNSPENT_BYTES = 120;

const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** Offsets are UTF-8 bytes and may fall inside a character, which then goes to the earlier side. */
function textBetween(bytes, start, end) {
  const boundary = (at) => ((bytes[at] & 0xc0) === 0x80 ? boundary(at + 1) : at);
  return decoder.decode(bytes.subarray(boundary(start), boundary(end)));
}

const element = (tag, className, textContent) =>
  Object.assign(document.createElement(tag), { className, textContent });

function flag({ action, rule }) {
  const span = element("span", `flag ${action}`, "");
  span.dataset.label = `${action}: ${rule}`;
  return span;
}

/** Where each stripe of the highlight begins: one for each copy, or one in all for drift. */
function stripeStarts({ repetition, bytesRead }) {
  if (!repetition) return [];
  const { start, period } = repetition;
  if (!period) return [start];
  const width = period * Math.ceil(LEAST_STRIPE_BYTES / period);
  return Array.from(
    { length: Math.ceil((bytesRead - start) / width) },
    (_, n) => start + n * width,
  );
}

/** Draws the text read so far, with its copies striped and a flag where each finding landed. */
export function drawTranscript(container, replay) {
  const { bytes, bytesRead, findings, stopped } = replay;
  const cuts = [
    ...findings.map((finding) => ({ offset: finding.evidence.offset, finding })),
    ...stripeStarts(replay).map((offset, stripe) => ({ offset, stripe })),
    { offset: bytesRead },
  ].sort((a, b) => a.offset - b.offset);

  const page = new DocumentFragment();
  let drawn = 0;
  let stripe;
  for (const cut of cuts) {
    const text = textBetween(bytes, drawn, cut.offset);
    if (text)
      page.append(stripe === undefined ? text : element("mark", stripe % 2 ? "next" : "", text));
    if (cut.finding) page.append(flag(cut.finding));
    stripe = cut.stripe ?? stripe;
    drawn = cut.offset;
  }
  if (stopped) {
    page.append(element("span", "unspent", textBetween(bytes, drawn, drawn + UNSPENT_BYTES)));
  }
  container.replaceChildren(page);
  container.scrollTop = container.scrollHeight;
}
