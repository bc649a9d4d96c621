import type { Finding } from "../../core/verdict.js";
import { fields, items, type Json, without } from "../../json/read.js";
import { choiceOf, indexOf } from "../choices.js";
import {
  byIndex,
  type Fold,
  type Folding,
  guessed,
  inRuns,
  joined,
  list,
  record,
} from "../fold.js";
import {
  CUT_CALL,
  type Finish,
  type Reply,
  type ReplyFormat,
  type ReplyOptions,
  type Seam,
} from "../protocol.js";
import { sumUsage } from "../rescue.js";
import { events } from "./events.js";
import { partsIn } from "./history.js";

/** A signature must stay on its own part, so a part that has one is never joined to another. */
const isPlainText = (part: Readonly<Json>): boolean =>
  typeof part.text === "string" && Object.keys(without(part, "text", "thought")).length === 0;

const JOINED_PARTS = list(
  record({ text: joined }),
  inRuns((part, before) => [part, before].every(isPlainText) && !part.thought === !before.thought),
);

/** A stream's last chunk has an empty part when it has only the finish reason to give. */
const PARTS: Folding = () => {
  const parts = JOINED_PARTS();
  return {
    add: parts.add,
    value() {
      const all = parts.value();
      const filled = items(all).filter((part) => !isPlainText(fields(part)) || fields(part).text);
      return filled.length > 0 ? filled : all;
    },
  };
};

const CANDIDATE = record({
  content: record({ parts: PARTS }),
  citationMetadata: record({}, guessed),
  logprobsResult: record({ topCandidates: joined, chosenCandidates: joined }),
});

const RESPONSE = record({ candidates: list(CANDIDATE, byIndex) });

const candidatesOf = (chunk: Readonly<Json>) => items(chunk.candidates).map(fields);

const saying = (index: number, text: string): Json => ({
  content: { role: "model", parts: [{ text }] },
  index,
});

/** Google's SDK drops a field that it does not know, but hands the usage on whole. */
const carrying = (finding: Finding, usage: unknown): Json => ({
  usageMetadata: { ...fields(usage), loopbrake: finding },
  loopbrake: finding,
});

class CandidateReply implements Reply {
  readonly #whole: Fold | undefined;
  /** Whether each candidate has finished. */
  readonly #candidates = new Map<number, boolean>();
  #identity: Json = {};
  #usage: unknown;
  #blocked = false;
  #callOpen = false;

  constructor({ keepText = true }: ReplyOptions = {}) {
    this.#whole = keepText ? RESPONSE() : undefined;
  }

  get finished(): boolean {
    const states = [...this.#candidates.values()];
    return this.#blocked || (states.length > 0 && !states.includes(false));
  }

  add(event: unknown): void {
    const chunk = fields(event);
    const { modelVersion, responseId, usageMetadata, promptFeedback } = chunk;
    this.#whole?.add(chunk);
    if (modelVersion || responseId) this.#identity = { modelVersion, responseId };
    this.#usage = usageMetadata ?? this.#usage;
    this.#blocked ||= Boolean(fields(promptFeedback).blockReason);
    for (const candidate of candidatesOf(chunk)) {
      const index = indexOf(candidate);
      this.#candidates.set(index, this.#candidates.get(index) || Boolean(candidate.finishReason));
      for (const { functionCall } of partsIn(candidate.content)) {
        if (functionCall) this.#callOpen = fields(functionCall).willContinue === true;
      }
    }
  }

  salvage(unsent: readonly unknown[]): Json[] {
    return unsent.map(fields).flatMap((chunk) => {
      const candidates = candidatesOf(chunk).flatMap((candidate) => {
        const parts = partsIn(candidate.content).filter((part) => part.text);
        return parts.length > 0
          ? { content: { role: "model", parts }, index: indexOf(candidate) }
          : [];
      });
      return candidates.length > 0 ? this.#send({ ...chunk, candidates }) : [];
    });
  }

  say(text: string, lane = "0"): Json[] {
    return this.#send({ candidates: [saying(choiceOf(lane), text)], ...this.#identity });
  }

  end({ finding, lane = "0", ordinary }: Finish): Json[] {
    if (this.#callOpen) return [{ ...events.error(CUT_CALL, finding.message), loopbrake: finding }];
    const looped = choiceOf(lane);
    const open = [...this.#candidates].flatMap(([index, finished]) => (finished ? [] : index));
    const candidates = [...new Set([...open, looped])].map((index) => ({
      ...saying(index, ""),
      // No valid reason names a loop; `MAX_TOKENS` is the one that says "cut off".
      finishReason: ordinary && index === looped ? "STOP" : "MAX_TOKENS",
    }));
    return this.#send({ candidates, ...this.#identity, ...carrying(finding, this.#usage) });
  }

  resume(finding: Finding): Seam {
    const identity = this.#identity;
    const spent = this.#usage;
    const splice = (chunk: Readonly<Json>): Json => {
      const usage = chunk.usageMetadata && sumUsage(spent, chunk.usageMetadata);
      const isLast = candidatesOf(chunk).some((each) => each.finishReason);
      const added = isLast ? carrying(finding, usage) : { usageMetadata: usage };
      return { ...chunk, ...identity, ...added };
    };
    return { closing: [], splice };
  }

  assemble(): Json {
    return fields(this.#whole?.value());
  }

  #send(chunk: Json): Json[] {
    this.add(chunk);
    return [chunk];
  }
}

export const reply: ReplyFormat = {
  createReply: (options) => new CandidateReply(options),
  opening: (responseId, modelVersion, text) => [
    { candidates: [saying(0, text)], modelVersion, responseId },
  ],
};
