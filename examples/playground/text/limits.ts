/** The fields that change a preset's numbers. */
import type { Options } from "loopbrake";
import { resolveOptions } from "../../../src/core/options.js";
import { STREAM_PRESETS } from "../../../src/core/stream-presets.js";
import { limitsOf, parseSetting, withSetting } from "../../../src/scan/settings.js";
import { byId, count, element, write } from "../dom.js";
import { InputError } from "../form.js";

/** Always on show. Any other setting has a field that appears once a stop names it. */
const EXPLAINED = [
  {
    name: "period.stopCopies",
    label: "Copies in a row",
    hint: "An exact loop is stopped once it has this many copies of its block, and the length below.",
    least: 2,
  },
  {
    name: "period.textSpanBytes",
    label: "Exact loop, in bytes",
    hint: "How long an exact loop of words must be, all its copies together.",
    least: 1,
  },
  {
    name: "drift.proseBytes",
    label: "Recycled prose, in bytes",
    hint: "How long prose may reuse earlier wording, in any order, with little that is new.",
    least: 1,
  },
  {
    name: "counter.sentenceBytes",
    label: "Counting, in bytes",
    hint: "How long one sentence may recur with only a counter moving in it.",
    least: 1,
  },
  {
    name: "pass-budget.maxBytes",
    label: "Budget, in bytes",
    hint: "The text is stopped past this length, whether it repeats or not.",
    least: 1,
  },
];

type LimitField = (typeof EXPLAINED)[number];

const OTHERS: LimitField[] = Object.entries(STREAM_PRESETS.balanced.limits)
  .flatMap(([rule, settings]) => Object.keys(settings).map((name) => `${rule}.${name}`))
  .filter((name) => !EXPLAINED.some((limit) => limit.name === name))
  .map((name) => ({ name, label: name, hint: "A stop has named this setting.", least: 1 }));

const LIMITS = [...OTHERS, ...EXPLAINED];

const WHOLE_NUMBER = /^(\d+|\d{1,3}(,\d{3})+)$/;

export const labelOf = (setting: string): string | undefined =>
  EXPLAINED.find(({ name }) => setting.startsWith(name))?.label;

export function revealLimit(setting: string): void {
  const [rule, name] = setting.split(".");
  byId(`${rule}.${name}`).closest(".limit")?.removeAttribute("hidden");
}

/** A limit that was typed before a reload decides the verdict, so it must be in sight. */
export function revealChangedLimits(): void {
  for (const { name } of LIMITS.filter(({ name }) => byId<HTMLInputElement>(name).value !== "")) {
    revealLimit(name);
    byId<HTMLDetailsElement>("limits").open = true;
  }
}

/** Text fields, since a number field hides what it cannot read, such as "1e". */
export const limitFields = (): HTMLElement[] =>
  LIMITS.map(({ name, label, hint }) => {
    const input = element("input", { id: name, name, inputMode: "numeric" });
    input.setAttribute("aria-describedby", `${name}-hint ${name}-error`);
    return element(
      "div",
      { className: "limit", hidden: labelOf(name) === undefined },
      element("label", { htmlFor: name }, label),
      input,
      element("small", { id: `${name}-hint` }, hint),
      element("small", { id: `${name}-error`, className: "error" }),
    );
  });

function presetNumber({ name }: LimitField, options: Options): string {
  const { streamRules, channel } = resolveOptions(options);
  const setting = parseSetting(name);
  const isOn = setting.rule in streamRules;
  const limit = limitsOf(options, setting.rule)[setting.name];
  const value = typeof limit === "object" ? limit[channel] : limit;
  return isOn && value && value < Infinity ? count(value) : "none";
}

/** Shows the preset's number and any mistake in the field, and returns what was typed. */
function read(limit: LimitField, options: Options): { value?: number; mistake?: string } {
  const input = byId<HTMLInputElement>(limit.name);
  const typed = input.value.trim();
  const value = Number(typed.replaceAll(",", ""));
  const valid = typed === "" || (WHOLE_NUMBER.test(typed) && value >= limit.least);
  const wanted = `a whole number of ${limit.least} or more`;
  input.placeholder = presetNumber(limit, options);
  input.ariaInvalid = String(!valid);
  write(byId(`${limit.name}-error`), valid ? "" : `Type ${wanted}.`);
  if (!valid) return { mistake: `“${limit.label}” takes ${wanted}, not “${typed}”.` };
  return typed === "" ? {} : { value };
}

export function withLimits(base: Options): Options {
  const typed = LIMITS.map((limit) => ({ ...limit, ...read(limit, base) }));
  let options = base;
  for (const { name, value, mistake } of typed) {
    if (mistake) throw new InputError(mistake);
    if (value !== undefined) options = withSetting(options, parseSetting(name), value);
  }
  try {
    resolveOptions(options);
  } catch (error) {
    throw new InputError((error as Error).message);
  }
  return options;
}
