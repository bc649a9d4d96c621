import { printable } from "../scan/printable.js";

/** Markup that is safe to put in a page. Only `html` makes it from other values. */
export class Html {
  constructor(readonly markup: string) {}
}

type TemplateValue = Html | string | number | false | undefined | TemplateValue[];

function render(content: TemplateValue): string {
  if (content instanceof Html) return content.markup;
  if (Array.isArray(content)) return content.map(render).join("");
  if (content === false || content === undefined) return "";
  return String(content)
    .replaceAll("\r\n", "\n")
    .replace(/[^\n\t]+/g, printable)
    .replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** A template in which every value is text, unless it came from another such template. */
export function html(markup: TemplateStringsArray, ...values: TemplateValue[]): Html {
  const tight = markup.map((piece) => piece.replace(/\n\s*/g, "\n"));
  return new Html(tight.map((piece, index) => piece + render(values[index])).join(""));
}
