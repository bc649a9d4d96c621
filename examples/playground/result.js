import { drawTranscript } from "./transcript.js";

const byId = (id) => document.getElementById(id);
const count = (number) => Math.round(number).toLocaleString("en");
const NONE = "–";

/** Writes only what changed, so that a screen reader announces each verdict once. */
function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

function showVerdict(state, label, message) {
  byId("result").dataset.state = state;
  write(byId("verdict").firstElementChild, label);
  write(byId("verdict").lastElementChild, message);
}

function verdictOf({ guard: { finding }, stopped, ended }) {
  if (stopped) return ["stop", "Stopped", finding.message];
  if (ended) return ["clean", "Finished", "The text ran to its end without a stop."];
  if (finding) return ["warn", "Warning", finding.message];
  return ["streaming", "Streaming", "Nothing is repeating."];
}

function showGauge(shares) {
  for (const [index, bar] of [...byId("gauge").children].entries()) {
    bar.style.width = `${100 * (shares[index] ?? 0)}%`;
  }
}

export function showReplay(replay) {
  const { bytes, bytesRead, repetition, tokens, tokensRead, options, findings } = replay;
  const fresh = repetition?.start ?? bytesRead;
  const saved = replay.stopped ? bytes.length - bytesRead : 0;
  const savedShare = `${count((100 * saved) / bytes.length)}%`;

  showVerdict(...verdictOf(replay));
  showGauge([fresh, bytesRead - fresh, saved].map((part) => part / bytes.length));
  write(byId("tokens"), `${count(tokensRead)} of ${count(tokens.length)}`);
  write(byId("block"), repetition?.period ? `${count(repetition.period)} bytes` : NONE);
  write(byId("saved"), saved ? `${count(saved)} (${savedShare})` : NONE);
  write(byId("cost"), replay.ended ? `${count(replay.measureNanosecondsPerToken())} ns` : NONE);
  write(byId("json"), JSON.stringify({ options, findings }, null, 2));
  drawTranscript(byId("transcript"), replay);
}

export function showProblem(message) {
  showVerdict("error", "Cannot run", message);
  showGauge([]);
  for (const figure of document.querySelectorAll("dd")) write(figure, NONE);
  for (const id of ["json", "transcript"]) byId(id).replaceChildren();
}
