/** The view that streams a text through the stream guard. Any change of a field runs it again. */
import type { Channel } from "loopbrake";
import { byId, count } from "../dom.js";
import {
  field,
  InputError,
  OWN,
  offerExamples,
  presetOf,
  remember,
  showInputError,
  showVerdict,
} from "../form.js";
import { EXAMPLES, type Example } from "./examples.js";
import { limitFields, revealChangedLimits, revealLimit, withLimits } from "./limits.js";
import { Replay } from "./replay.js";
import { clearResult, showReplay } from "./result.js";

/** The transcript is redrawn on every frame, which a longer text would make sluggish. */
const MAX_CHARACTERS = 200_000;
const TYPING_PAUSE_MS = 250;
/** A text that still has this much of either end of an example is that example, edited. */
const KEPT_CHARACTERS = 40;

const BLANK: Example = { title: "Your own text", channel: "text", text: "" };

const form = byId<HTMLFormElement>("text-view");
const value = (name: string) => field(form, name).value;

let replay: Replay | undefined;
let frame = 0;
let pause = 0;

function chosenReplay(): Replay {
  const [text, prompt] = [value("text"), value("prompt")];
  const channel = value("channel") as Channel;
  const options = withLimits({ preset: presetOf(form), channel, ...(prompt && { prompt }) });
  if (text === "") throw new InputError("Pick an example, or paste some text.");
  if (text.length <= MAX_CHARACTERS) return new Replay(text, options);
  throw new InputError(
    `This page takes up to ${count(MAX_CHARACTERS)} characters; “loopbrake scan” takes any size.`,
  );
}

function play(tokensDue: number): void {
  cancelAnimationFrame(frame);
  if (!replay) return;
  replay.readUpTo(tokensDue);
  showReplay(form, replay);
  if (replay.stop) revealLimit(replay.stop.evidence.setting.name);
  if (replay.ended) return;
  const shownAt = performance.now();
  frame = requestAnimationFrame(() => {
    const seconds = Math.max(performance.now() - shownAt, 1) / 1000;
    play(tokensDue + seconds * Number(value("speed")));
  });
}

function discard(): void {
  cancelAnimationFrame(frame);
  clearTimeout(pause);
  replay?.guard.close();
  replay = undefined;
  clearResult(form);
}

function start(tokensDue: number): void {
  discard();
  try {
    replay = chosenReplay();
    play(tokensDue);
  } catch (error) {
    showInputError(form, error);
  }
}

const chosenExample = (): Example => EXAMPLES[Number(value("example"))] ?? BLANK;

function loadExample(): void {
  const example = chosenExample();
  for (const name of ["text", "channel", "prompt"] as const) {
    field(form, name).value = example[name] ?? "";
  }
}

/** New text in an example's place takes neither its channel nor its prompt. */
function leaveExample(): void {
  const example = chosenExample();
  const text = value("text");
  const edited =
    text.startsWith(example.text.slice(0, KEPT_CHARACTERS)) ||
    text.endsWith(example.text.slice(-KEPT_CHARACTERS));
  if (edited) return;
  field(form, "example").value = OWN;
  for (const name of ["channel", "prompt"] as const) {
    if (value(name) === example[name]) field(form, name).value = BLANK[name] ?? "";
  }
}

function changed(name: string): void {
  if (name === "speed") return;
  if (name === "example") {
    loadExample();
    start(0);
    return;
  }
  if (name === "text") leaveExample();
  discard();
  showVerdict(form, { state: "busy", label: "Checking", message: "" });
  pause = window.setTimeout(start, TYPING_PAUSE_MS, Infinity);
}

export function startTextView(): void {
  offerExamples(form, EXAMPLES, BLANK.title);
  byId("limits").append(...limitFields());
  form.addEventListener("input", ({ target }) => changed((target as HTMLInputElement).name));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    start(0);
    if (replay) byId("text-result").scrollIntoView({ block: "nearest" });
  });
  byId("skip").addEventListener("click", () => play(Infinity));

  if (matchMedia("(prefers-reduced-motion)").matches) field(form, "speed").value = "Infinity";
  loadExample();
  remember(form, (restored) => {
    revealChangedLimits();
    start(restored ? Infinity : 0);
  });
}
