import type { Finding } from "loopbrake";
import { byId, count, write } from "../dom.js";
import { type Shown, settingText, showVerdict } from "../form.js";
import { labelOf } from "./limits.js";
import { LEAST_PERCENT } from "./near-miss.js";
import type { Replay } from "./replay.js";
import { drawTranscript } from "./transcript.js";

const NONE = "–";

/** A message without the setting at its end, which is given below by the label of its field. */
const observation = ({ message }: Finding): string => message.replace(/ \([^()]*\)\.$/, ".");

function verdictOf({ guard: { finding }, stop, ended, nearMiss }: Replay): Shown {
  if (stop) return { state: "stop", label: "Stopped", message: observation(stop) };
  if (ended) {
    const message = nearMiss
      ? `It came ${nearMiss.percent}% of the way to a stop. ${observation(nearMiss.finding)}`
      : `It came less than ${LEAST_PERCENT}% of the way to a stop.`;
    return { state: "clean", label: "Passed", message };
  }
  if (finding) return { state: "warn", label: "Warning", message: observation(finding) };
  return { state: "busy", label: "Streaming", message: "No limit has been reached so far." };
}

function reasonOf({ stop, nearMiss }: Replay): string {
  if (stop) return settingText(stop, labelOf(stop.evidence.setting.name));
  return nearMiss
    ? `With every limit at ${nearMiss.percent}% of its value, the marked text would have been stopped.`
    : "";
}

function showGauge(shares: number[]): void {
  for (const [index, bar] of byId("gauge").querySelectorAll("i").entries()) {
    bar.style.width = `${100 * (shares[index] ?? 0)}%`;
  }
}

export function showReplay(form: HTMLFormElement, replay: Replay): void {
  const { bytes, bytesRead, repetition, tokens, tokensRead, options, findings } = replay;
  const { start = bytesRead, end = bytesRead, period } = repetition ?? {};
  const saved = replay.stop ? bytes.length - bytesRead : 0;
  const savedShare = `${count((100 * saved) / bytes.length)}%`;

  showVerdict(form, verdictOf(replay));
  showGauge([start, end - start, bytesRead - end, saved].map((part) => part / bytes.length));
  write(byId("tokens"), `${count(tokensRead)} of ${count(tokens.length)}`);
  write(byId("block"), period ? `${count(period)} ${period === 1 ? "byte" : "bytes"}` : NONE);
  write(byId("saved"), saved ? `${count(saved)} (${savedShare})` : NONE);
  write(byId("cost"), replay.ended ? `${count(replay.measureNanosecondsPerToken())} ns` : NONE);
  write(byId("reason"), reasonOf(replay));
  write(byId("json"), JSON.stringify({ options, findings }, null, 2));
  drawTranscript(byId("transcript"), replay);
}

export function clearResult(form: HTMLFormElement): void {
  showGauge([]);
  for (const figure of form.querySelectorAll("dd")) write(figure, NONE);
  for (const id of ["reason", "json", "transcript"]) byId(id).replaceChildren();
}
