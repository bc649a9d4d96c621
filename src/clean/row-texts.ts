/** Where in a row the model's texts are. */
import { fields, items, type Json } from "../json/read.js";
import { type Ending, endingOf } from "../transcripts/ending.js";
import { generationsIn, type TextPlace, textsAt } from "../transcripts/formats/generations.js";
import { promptText } from "../transcripts/formats/messages.js";

export interface RowText extends TextPlace {
  prompt: string;
  ending?: Ending;
}

/** A reply as the API gave it, or as a log or a batch's results keep it. */
const REPLY_PATHS = [[], ["response"], ["response", "body"]];
const CHOICE_PATHS = [["text"], ["message", "reasoning_content"], ["message", "content"]];

function choiceTexts(row: Json): RowText[] {
  const prompt = promptText(row.prompt ?? row.messages ?? fields(row.request).messages);
  return REPLY_PATHS.flatMap((path) => {
    const { choices } = path.reduce((outer, key) => fields(outer[key]), row);
    return items(choices).flatMap((choice, index) =>
      CHOICE_PATHS.flatMap((inner) => textsAt(row, [...path, "choices", index, ...inner])).map(
        (place) => ({ ...place, prompt, ending: endingOf(fields(choice)) }),
      ),
    );
  });
}

/** A message that the conversation went on from has ended by itself. */
function messageTexts(row: Json): RowText[] {
  const messages = items(row.messages);
  return messages.flatMap((message, index) => {
    if (fields(message).role !== "assistant") return [];
    const prompt = promptText(messages.slice(0, index));
    const ending = index < messages.length - 1 ? "finished" : endingOf(row);
    return textsAt(row, ["messages", index, "content"]).map((place) => ({
      ...place,
      prompt,
      ending,
    }));
  });
}

export function rowTexts(row: Json, field: string | undefined): RowText[] {
  const { texts, prompt } = generationsIn(row, field);
  if (texts.length === 0 && field === undefined) return [...messageTexts(row), ...choiceTexts(row)];
  return texts.map(({ path, text }) => ({ path, text, prompt, ending: endingOf(row) }));
}
