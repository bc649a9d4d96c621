import { EXAMPLES } from "./examples.js";
import { Replay } from "./replay.js";
import { showProblem, showReplay } from "./result.js";

/** The transcript is redrawn on every frame, which a longer text would make sluggish. */
const MAX_CHARACTERS = 200_000;

const form = document.getElementById("controls");
const fields = form.elements;

let replay;
let frame;

function chosenOptions() {
  const rules = {};
  for (const { name, value } of fields.limits.elements) {
    const [rule, setting] = name.split(".");
    if (value !== "") rules[rule] = { ...rules[rule], [setting]: Number(value) };
  }
  return { preset: fields.preset.value, channel: fields.channel.value, rules };
}

function chosenText() {
  const text = fields.text.value;
  if (text === "") throw new Error("Pick an example, or paste some text.");
  if (text.length <= MAX_CHARACTERS) return text;
  const limit = MAX_CHARACTERS.toLocaleString("en");
  throw new Error(`This page takes up to ${limit} characters; "loopbrake scan" takes any size.`);
}

function play(tokensDue, lastTime) {
  cancelAnimationFrame(frame);
  replay.readUpTo(tokensDue);
  showReplay(replay);
  if (replay.ended) return;
  frame = requestAnimationFrame(() => {
    const now = performance.now();
    const seconds = Math.max(now - lastTime, 1) / 1000;
    play(tokensDue + seconds * Number(fields.speed.value), now);
  });
}

function start() {
  cancelAnimationFrame(frame);
  replay?.guard.close();
  replay = undefined;
  try {
    replay = new Replay(chosenText(), chosenOptions());
  } catch (error) {
    return showProblem(error.message);
  }
  play(0, performance.now());
}

function loadExample() {
  const { text, channel } = EXAMPLES[fields.example.selectedIndex];
  fields.text.value = text;
  fields.channel.value = channel;
}

form.addEventListener("change", ({ target }) => {
  if (target === fields.example) loadExample();
  if (target !== fields.speed) start();
});

form.addEventListener("submit", (event) => {
  event.preventDefault();
  start();
  document.getElementById("result").scrollIntoView({ block: "nearest" });
});

fields.skip.addEventListener("click", () => replay && play(Infinity));

fields.example.append(...EXAMPLES.map(({ title }) => new Option(title)));
if (matchMedia("(prefers-reduced-motion)").matches) fields.speed.value = "Infinity";
loadExample();
start();
