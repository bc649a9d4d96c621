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

/** A message's content is a string, or a list of parts. */
function textsOfMessage(row: Json, path: TextPlace["path"], message: unknown): TextPlace[] {
  const parts = items(fields(message).content).map((_, index) => ["content", index, "text"]);
  return [["reasoning_content"], ["reasoning"], ["content"], ...parts].flatMap((inner) =>
    textsAt(row, [...path, ...inner]),
  );
}

function choiceTexts(row: Json): RowText[] {
  const prompt = promptText(row.prompt ?? row.messages ?? fields(row.request).messages);
  return REPLY_PATHS.flatMap((path) => {
    const { choices } = path.reduce((outer, key) => fields(outer[key]), row);
    return items(choices).flatMap((given, index) => {
      const choice = fields(given);
      const at = [...path, "choices", index];
      return [
        ...textsAt(row, [...at, "text"]),
        ...textsOfMessage(row, [...at, "message"], choice.message),
      ].map((place) => ({ ...place, prompt, ending: endingOf(choice) }));
    });
  });
}

/** A message that the conversation went on from has ended by itself. */
function messageTexts(row: Json): RowText[] {
  const messages = items(row.messages);
  return messages.flatMap((message, index) => {
    if (fields(message).role !== "assistant") return [];
    const prompt = promptText(messages.slice(0, index));
    const ending = index < messages.length - 1 ? "finished" : endingOf(row);
    return textsOfMessage(row, ["messages", index], message).map((place) => ({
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
