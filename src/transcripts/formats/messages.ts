/** Saved requests, replies and lists of messages, as the providers and the agent SDKs write them. */

import { createHistoryReader, type MessageFormat } from "../../conversation/history.js";
import { aiSdk } from "../../history/formats/ai-sdk.js";
import { ANY_FORMAT, formatOf, promptIn } from "../../history/formats/index.js";
import { langchain } from "../../history/formats/langchain.js";
import { openaiAgents } from "../../history/formats/openai-agents.js";
import { fields, items, type Json, string } from "../../json/read.js";
import { anthropic } from "../../protocols/anthropic/index.js";
import { gemini } from "../../protocols/gemini/index.js";
import { responses } from "../../protocols/responses/index.js";
import { type Ending, endingOf } from "../ending.js";
import {
  addRun,
  type Entry,
  type Format,
  identity,
  type Recorder,
  type RunInfo,
} from "../format.js";

/** The first that any message of a list is in names the list. Plain text is the same in all. */
const NAMES: [MessageFormat, string][] = [
  [aiSdk, "ai-sdk"],
  [langchain, "langchain"],
  [openaiAgents, "openai-agents"],
  [gemini, "gemini"],
  [anthropic, "anthropic-messages"],
  [responses, "openai-responses"],
];

const LIST_FIELDS = [
  "messages",
  "input",
  "contents",
  "traj",
  "history",
  "conversation",
  "trajectory",
];

/** Reads messages of any format, in order. */
export const createMessageReader = (): ((message: unknown) => Entry[]) =>
  createHistoryReader(ANY_FORMAT);

/** A generation's prompt, from a request that is plain text or a list of messages. */
export const promptText = (request: unknown): string => string(request) || promptIn(items(request));

export const promptEntries = (text: string): Entry[] => (text ? [{ kind: "prompt", text }] : []);

const nameOf = (formats: Set<MessageFormat | undefined>): string =>
  NAMES.find(([format]) => formats.has(format))?.[1] ?? "openai-chat";

/** Many logs have a `callId`, or lines of the type "system" or "tool", so those tell nothing. */
function isPlainlyMessage(value: unknown): boolean {
  const format = formatOf(value);
  if (format === langchain) return /^(human|ai)$/.test(string(fields(value).type));
  return format !== undefined && format !== openaiAgents;
}

const isMessageList = (list: readonly unknown[]): boolean => list.some(isPlainlyMessage);

/** A record's bodies: itself, or what a log or a batch file keeps under `request` or `response`. */
const bodiesOf = (record: Json, side: "request" | "response"): Json[] =>
  [record, record[side], fields(record[side]).body, fields(record.result).message].map(fields);

function historyOf(record: Json): readonly unknown[] | undefined {
  return bodiesOf(record, "request")
    .flatMap((body) => LIST_FIELDS.map((field) => items(body[field])))
    .find(isMessageList);
}

/** Of a request that has no messages. */
const plainPromptOf = (record: Json): unknown =>
  bodiesOf(record, "request")
    .flatMap(({ input, prompt }) => [input, prompt])
    .find(string);

interface ReplyChoice {
  list: readonly unknown[];
  ending?: Ending;
}

function choicesIn(body: Json): ReplyChoice[] {
  const choice = (list: readonly unknown[], holder: unknown): ReplyChoice => ({
    list,
    ending: endingOf({ ...fields(holder), loopbrake: body.loopbrake }),
  });
  return [
    ...items(body.choices).map((each) => choice([fields(each).message], each)),
    ...items(body.candidates).map((each) =>
      choice(gemini.messagesOfReply({ candidates: [each] }), each),
    ),
    choice(body.type === "message" && "stop_reason" in body ? [body] : items(body.output), body),
  ];
}

const repliesOf = (record: Json): ReplyChoice[] =>
  bodiesOf(record, "response")
    .flatMap(choicesIn)
    .filter(({ list }) => isMessageList(list));

export const messages: Format = {
  matches: (record) =>
    isPlainlyMessage(record) || Boolean(historyOf(record) ?? repliesOf(record)[0]),
  accepts: (record) => formatOf(record) !== undefined,
  createReader(output) {
    // Records that are single messages make one conversation.
    const looseInfo: RunInfo = { kind: "agent", format: "" };
    const looseFormats = new Set<MessageFormat | undefined>();
    const readLoose = createMessageReader();
    let loose: Recorder | undefined;

    function addLoose(message: Json): void {
      looseInfo.format = nameOf(looseFormats.add(formatOf(message)));
      looseInfo.ending = endingOf(message);
      loose ??= output.open(looseInfo);
      loose.add(readLoose(message));
    }

    function addWhole(record: Json, kind: RunInfo["kind"], { list, ending }: ReplyChoice): void {
      const formats = list.map(formatOf);
      const unknown = formats.indexOf(undefined);
      if (unknown >= 0) output.problem(`message ${unknown + 1} is in an unknown layout`);
      const info = { kind, format: nameOf(new Set(formats)), ...identity(record), ending };
      const prompt =
        kind === "agent"
          ? []
          : promptEntries(promptText(historyOf(record) ?? plainPromptOf(record)));
      addRun(output, info, [...prompt, ...list.flatMap(createMessageReader())]);
    }

    return {
      add(record) {
        const history = historyOf(record);
        const replies = repliesOf(record);
        if (formatOf(record) && (loose || replies.length === 0)) return addLoose(record);
        if (history) {
          const { list = [], ending } = replies.shift() ?? {};
          addWhole(record, "agent", { list: [...history, ...list], ending });
        }
        for (const reply of replies) addWhole(record, "generation", reply);
      },
    };
  },
};
