// The stock things that a short result says: nothing found, nothing changed, not yet.

import { PROGRESS } from "../../core/agent-presets.js";
import type { Output } from "./output.js";

/** A "#" is what masking leaves of an answer such as a time, and `\w` knows only ASCII. */
const NO_MATCH =
  /^[^\w#\u0080-\uffff]*(?:$|(?:found )?(?:no|0|zero) (?:\w+ )?(?:results?|match|files?|hits|items|entries)|nothing |empty\)|(?:\w+ completed with )?no output)/i;

const NO_CHANGE =
  /\b(?:(?:no|0) (?:changes|replacements|edits)|nothing (?:happen|changed|to )|unchanged)|"(?:changed|modified)":false/i;

const UNFINISHED =
  "(?:in[ _-]?progress|pending|queued|running|processing|waiting|building|deploying|provisioning|starting|creating|initiali[sz]ing|rendering|loading|scheduled|busy)";

/** The same in Chinese, Japanese, Korean, Russian, German, Spanish, Portuguese, French and Italian. */
const NOT_YET_ABROAD = [
  "(?:处理|處理|进行|進行|运行|執行|执行|排队|等待|生成|构建|部署|処理|実行|進行|待機|保留)中|正在(?:处理|运行|执行|生成|构建|部署)|请稍|請稍|尚未完成|お待ちください",
  "(?:처리|진행|실행|대기) ?중",
  "выполняется|обрабатывается|в (?:процессе|очереди|обработке)|подождите|не готов",
  "in bearbeitung|wird (?:noch )?(?:bearbeitet|verarbeitet|ausgeführt)|läuft noch|ausstehend|noch nicht (?:fertig|bereit|abgeschlossen)",
  String.raw`\b(?:pendi?ente|en (?:proceso|progreso|curso|cola|cours|attente)|em (?:andamento|processamento)|process?ando|in (?:corso|attesa))\b`,
];

/** The word must stand as a state: a test run that begins "running 5 tests" has finished. */
const NOT_YET = new RegExp(
  [
    String.raw`(?:^\W{0,4}|\t|  |[:=] ?["']?|\b(?:is|are|currently|job|task|build|process|\d) )${UNFINISHED}(?: *(?:$|[^\w ])|  | (?:with session|checks?|for)\b)`,
    String.raw`\bstill (?:\w+ing|queued|busy|in )|(?:\b|_)in[ _-]progress\b|\b202 Accepted|\bETA:? #|\bno new output|ContainerCreating|PodInitializing|\bnot (?:yet|ready|finished|done|complete)|\b(?:check back|please wait|(?:try|check) again (?:in|later|shortly))`,
    String.raw`\b(?:done|ready|finished|completed?)"?[:=] ?false`,
    String.raw`(?:status|state|phase)"?[:=] ?"?(?!missing|failing|passing|warning|nothing)(?:\w{3,20}ing|submitted|accepted|started)\b`,
    ...NOT_YET_ABROAD,
  ].join("|"),
  "im",
);

/** Only a hint that an answer which keeps coming is a refusal: a word for an error or a denial. */
const DENIAL =
  /^(?:błąd|chyba|eroare|fe[ij]l|fout|hiba|lỗi|virhe|σφάλμα|שגיאה|त्रुटि|ข้อผิดพลาด): [^0]|\b(?:can(?:no|')t|no se p[ou]|unable|sorry|wrong|in(?:valid|correct)|denie|deneg|negad|refus|rifiut|rechaz|verweiger|fehl(?:er\b|ge)|impos+ib|erreur|erro(?:re)?\b|error: |gagal|hata)|ошиб|помилк|невозмож|отказ|запрещ|[错錯][误誤]|失[败敗]|[无無]法|拒[绝絕否]|[权權]限不|エラー|できません|오류|실패|수 없|خطأ|تعذر/i;

/** In the answer to an action, a negation is such a hint too. To a question, it is an answer. */
const NEGATION =
  /n't\b|\b(?:not|nicht|kein\w*|no (?:se|es|hay|existe|tiene)|pas|não|non|nie|niet|geen|tidak|không)\b|(?:^| )нет? |[不没沒未无無]|ません|없|않|لا |नहीं|ไม่/i;

/**
 * What makes no refusal, whatever its words: an empty field of JSON, and all that follows the first
 * sentence or a word for success, as in "Deleted. This cannot be undone."
 */
const ASIDES =
  /"[^"]{1,40}":(?:null|false|0|""|\[\]|\{\})|(?:[.!]\s|[。！]|\b(?:suc+[eè]s|erfolgreich|complet|finished)|успешно|成功|完[成了]|완료).*/gis;

const PROMISE =
  /\b(?:(?:I|we)(?:['’]ll| will| shall| need to| should| must|(?:['’]m| am|['’]re| are) (?:now )?(?:going|about) to)|let(?: me|['’]s))\b[^.!?\n]{0,200}/gi;

const isShortAnd = (pattern: RegExp, { printed }: Output, chars: number) =>
  printed.length < chars && pattern.test(printed);

export const foundNothing = (output: Output): boolean =>
  isShortAnd(NO_MATCH, output, PROGRESS.answerChars);

export const changedNothing = (output: Output): boolean =>
  isShortAnd(NO_CHANGE, output, PROGRESS.listChars);

export const saysNotYet = (output: Output): boolean =>
  isShortAnd(NOT_YET, output, PROGRESS.receiptChars);

/** Nothing, or one word such as "ok" or "Clicked". */
export const isBareReceipt = ({ printed }: Output): boolean => /^\p{L}{0,12}\.?$/u.test(printed);

/** More than a word or two, such as "not in stock". A character of East Asia counts as three. */
export const isSentence = (text: string): boolean =>
  text.replace(/[\u3000-\ud7af]/g, "...").length >= PROGRESS.sentenceChars;

/** How much a short answer reads like a refusal. A word or two, or a record, may answer a question. */
export function refusalIn(answer: string, toAction: boolean): "likely" | "possible" | undefined {
  const opening = answer.replace(ASIDES, "");
  const isFull = isSentence(answer);
  if (DENIAL.test(opening))
    return toAction || (isFull && !answer.startsWith("{")) ? "likely" : "possible";
  return toAction && isFull && NEGATION.test(opening) ? "likely" : undefined;
}

/** A reply that says what the model will do, and little else. */
export function onlyPromises(reply: string): boolean {
  const rest = reply.replace(PROMISE, "");
  return rest !== reply && rest.length < PROGRESS.promiseChars;
}
