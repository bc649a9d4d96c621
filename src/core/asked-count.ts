// The counts that a request asks for. A number is a count only in a sentence that asks for
// something, so "revenue was 250000" excuses nothing. A wrong guess only makes a stop later.

/** People ask at the start of a message or at its end, so only this much of each is read. */
const EDGE_CHARS = 8192;
/** A larger number is a quantity that is talked of, not one that a model could write out. */
const MAX_COUNT = 1_000_000;

const anyOf = (words: string) => words.trim().split(/\s+/).join("|");
const word = (words: string) => `(?<!\\p{L})(?:${anyOf(words)})(?!\\p{L})`;

/** Built on first use: together these take milliseconds, and a hook starts afresh for each call. */
function pattern(source: string, flags = ""): () => RegExp {
  let built: RegExp | undefined;
  return () => (built ??= new RegExp(source, `u${flags}`));
}

const ASKING = pattern(
  `${word(`write print list generate create make produce give output return show repeat say type
    spell count enumerate sing recite draw fill build emit add insert append seed populate provide
    run rerun retry try call poll check press click do send copy duplicate continue label classify
    convert translate rate need want please`)}` +
    `|(?<!\\p{L})(?:${anyOf(`escrib escrev repit repet répèt génér génèr gener écri scriv ripet crea
    crée schreib erstell erzeug wiederhol gib напиш повтор выведи сгенерир созда перечисл состав`)})` +
    "|[写寫書生列重输輸出给給繰작생반써]",
);

const COPIES = word("times copies repetitions repeats veces vezes fois mal volte keer");
const AFTER_COPIES = pattern(
  `^[ -]?(?:(?:more |separate )?${COPIES}|раз|[次遍回번]|[x×](?! ?\\d))`,
);
const BEFORE_COPIES = /(?:^| )[x×] ?$/;

const AFTER_MEASURE = pattern(
  `^[ -]?(?:${word(`words? characters? chars tokens? pages? dollars? euros? usd percent px pixels ms
    milliseconds? seconds? minutes? [kmg]i?b bytes km kg miles met(?:er|re)s palabras mots
    wörtern?`)}|слов|[字词詞年%])`,
);
/** A word that may name what is counted. */
const AFTER_ITEMS = pattern(
  `^[ -]?(?!${word("in on at to for from and or is was are were with as but if that the")})\\p{L}`,
);
const BEFORE_NAME = pattern(`(?:[$€£#]|${word("port line error code status version id year")} )$`);
const RANGE = pattern(`^ ?(?:${word("to through until and bis à hasta до")}|[-–到至]|\\.\\.+) ?$`);
const BEFORE_END = pattern(`${word("(?:count|up|down)\\s(?:to|from)")} $`);
const SAME = pattern(word("same identical repeat repeated repeating"));
const EACH_ROW = pattern(`${word("each every")} ${word("row line record entry item")}`);

const SENTENCE_END = /[.!?]\s|[\n。！？]/g;
/** It may stand between the verb and its count: write "Stop. Think." 100 times. */
const QUOTATION = /"[^"\n]{1,400}"|“[^“”\n]{1,400}”|「[^「」\n]{1,400}」/g;

const SMALL = `zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
  fifteen sixteen seventeen eighteen nineteen`.split(/\s+/);
const TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split(" ");
const SCALES = new Map([
  ["dozen", 12],
  ["hundred", 100],
  ["thousand", 1000],
  ["million", 1_000_000],
  ["k", 1000],
]);
const HAN_DIGITS = "〇一二三四五六七八九";
const HAN_SCALES = "十百千万";

const NUMBER_WORD = word([...SMALL, ...TENS, ...SCALES.keys()].join(" "));
const DIGITS = "(?<![\\d.,_]|[a-wyz])(?:\\d{1,3}(?:[,. _]\\d{3})+|\\d+)(?![.,]?\\d)";
const PART = `${DIGITS}|${NUMBER_WORD}|[${HAN_DIGITS}${HAN_SCALES}]`;
const NUMBER = pattern(`(?:${PART})(?:[ -]?(?!\\d)(?:${PART})){0,8}`, "g");
const PARTS = pattern(PART, "g");

function scaleOf(part: string): number | undefined {
  return HAN_SCALES.includes(part) ? 10 ** (HAN_SCALES.indexOf(part) + 1) : SCALES.get(part);
}

function amountOf(part: string): number {
  if (TENS.includes(part)) return 20 + 10 * TENS.indexOf(part);
  if (HAN_DIGITS.includes(part)) return HAN_DIGITS.indexOf(part);
  return SMALL.includes(part) ? SMALL.indexOf(part) : Number(part.replace(/\D/g, ""));
}

/** "3,000", "10k", "two hundred fifty" or "五百". */
function readNumber(text: string): number {
  let [scaled, rest, lastScale] = [0, 0, Infinity];
  for (const part of text.match(PARTS()) ?? []) {
    const scale = scaleOf(part);
    if (!scale) rest += amountOf(part);
    else {
      scaled = scale > lastScale ? (scaled + rest) * scale : scaled + (rest || 1) * scale;
      [rest, lastScale] = [0, scale];
    }
  }
  return scaled + rest;
}

const isYear = (text: string) => /^(?:19|20)\d\d$/.test(text) && text !== "2000";

export interface Asked {
  /** The most times that anything is to be repeated: "write it 200 times". */
  copies: number;
  /** The most of anything, copies included: "3,000 users", "from 1 to 5000". */
  items: number;
}

function readSentence(sentence: string, asked: Asked): void {
  const ofTheSame = SAME().test(sentence);
  let previous = { value: 0, end: -Infinity };
  for (const { 0: text, index } of sentence.matchAll(NUMBER())) {
    const value = readNumber(text);
    const end = index + text.length;
    const before = sentence.slice(Math.max(0, index - 16), index);
    const after = sentence.slice(end, end + 32);
    const isTimes = AFTER_COPIES().test(after) || BEFORE_COPIES.test(before);
    const isOther = BEFORE_NAME().test(before) || AFTER_MEASURE().test(after);
    if (value > MAX_COUNT || (isOther && !isTimes)) continue;

    const endsRange =
      index - previous.end < 16 && RANGE().test(sentence.slice(previous.end, index));
    const isItems = BEFORE_END().test(before) || (AFTER_ITEMS().test(after) && !isYear(text));
    const alone = isTimes || isItems ? value : 0;
    const count = endsRange && !isTimes ? Math.abs(value - previous.value) + 1 : alone;
    asked.items = Math.max(asked.items, count);
    if (isTimes || ofTheSame) asked.copies = Math.max(asked.copies, count);
    previous = { value, end };
  }
}

/** The start and the end of a long text, and all of a short one. */
export const edges = (text: string, chars: number): string =>
  text.length > 2 * chars ? `${text.slice(0, chars)}\n${text.slice(-chars)}` : text;

/** `rows` is how many lines the request holds, for one that asks about each. */
export function readRequest(text: string, rows = 0): Asked {
  const asked = { copies: 0, items: 0 };
  const sentences = edges(text, EDGE_CHARS)
    .toLowerCase()
    .replace(QUOTATION, (quoted) => quoted.replace(SENTENCE_END, " "))
    .split(SENTENCE_END);
  for (const sentence of sentences.filter((candidate) => candidate && ASKING().test(candidate))) {
    readSentence(sentence, asked);
    if (EACH_ROW().test(sentence)) asked.items = Math.max(asked.items, rows);
  }
  return asked;
}

/** The largest count that a request asks for, or 0. */
export const askedCount = (text: string): number => readRequest(text).items;
