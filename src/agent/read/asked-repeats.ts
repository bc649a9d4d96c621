// Finds a request to repeat, such as "run it 12 times". A count of things asks for no repeats
// ("fix the 12 tests"), and neither does a report ("it failed 12 times") or a ratio ("12 times slower").

import { CAPS } from "../../core/agent-presets.js";
import { edges } from "../util.js";

/** People ask at the start of a message or at its end, so only this much of each is read. */
const EDGE_CHARS = 8192;

const ONES =
  "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen";
const TENS = "twenty thirty forty fifty sixty seventy eighty ninety";
const AMOUNTS = new Map([
  ...ONES.split(" ").map((word, at) => [word, at + 1] as const),
  ...TENS.split(" ").map((word, at) => [word, 20 + 10 * at] as const),
  ...[..."一二三四五六七八九"].map((digit, at) => [digit, at + 1] as const),
]);
const SCALES = new Map(
  Object.entries({ dozen: 12, hundred: 100, thousand: 1000, 十: 10, 百: 100 }),
);

const NUMERAL = `(?<![\\d,.])\\d[\\d,]{0,12}|(?:${[...AMOUNTS.keys(), ...SCALES.keys()].join("|")})(?![a-z])`;
const TIMES = "times|runs|iterations|repetitions|attempts|tries|retries|trials";
/** Some also begin other words, or make an ordinal. The Korean one is "number" unless a verb follows. */
const TIMES_ABROAD =
  "(?:veces|vezes|fois|mal|volte|keer|раза?)(?![a-zа-я])|[次遍回](?![元目的])|번(?=씩| ?(?:더|반복|실행|시도|호출|돌|\\S+[해하]))";
const RATIO =
  " (?:as|more|less|worse|better|(?:slow|fast|quick|cheap|larg|bigg|small|long|short|high|low|langsam|schnell)er|más|mais|plus|più)(?![a-z])";
/** Before the number: an article or an ordinal's mark, a past tense, or the Russian sign of a ratio. */
const NO_REQUEST = "(?:\\bthe|(?:^| )в) |[第了] ?";
const COUNT = `(?<![a-z]|${NO_REQUEST})((?:(?:${NUMERAL})[ -]?){1,4})(?:more |separate )?(?:(${TIMES}|[x×](?! ?\\d))(?![a-z])|${TIMES_ABROAD})(?!${RATIO})`;

/** In English, a verb that orders something must come before the count, and no report between. */
const ORDER =
  /(?<!\b(?:the|an?|this|my|each|every) )\b(?:(?:re-?)?(?:run|try|do|start|build|load|send)|repeat|launch|deploy|query|request|submit|print|generate|execute|call|invoke|poll|check|test|press|click|hit|ping|fetch|roll|flip|sample|measure|benchmark|loop|apply|refresh|make|perform)\b(?:(?!\b(?:why|how|is|was|has|have)\b)[^!?\n]){0,200}(?<!(?:ed|fails) )$/;

function amountOf(numerals: string): number {
  let amount = 0;
  for (const [part] of numerals.matchAll(new RegExp(NUMERAL, "g"))) {
    const scale = SCALES.get(part);
    if (scale) amount = (amount || 1) * scale;
    else amount += AMOUNTS.get(part) ?? Number(part.replaceAll(",", ""));
  }
  return amount;
}

/** The most repeats that a person's words ask for, up to the cap; or 0. */
export function askedRepeats(request: unknown): number {
  if (typeof request !== "string" || request === "") return 0;
  const count = new RegExp(COUNT, "g");
  let most = 0;
  for (const sentence of edges(request, EDGE_CHARS).toLowerCase().split(". ")) {
    for (const { 1: numerals = "", 2: inEnglish, index } of sentence.matchAll(count)) {
      const before = sentence.slice(Math.max(0, index - 240), index);
      if (!inEnglish || ORDER.test(before)) most = Math.max(most, amountOf(numerals));
    }
  }
  return Math.min(most, CAPS.askedRepeats);
}
