import { extname } from "node:path";

/** How a file's records are laid out, or what it is if it has none that can be read. */
export type FileFraming =
  | "text"
  | "json"
  /** JSON after a comment or in a Markdown fence: a pasted transcript, or else a model's answer. */
  | "wrapped-json"
  | "sse"
  | { unreadable: string };

export const HEAD_BYTES = 256 * 1024;

const JSON_START = /^(\{\s*["}]|\[\s*[[\]{"\d-])/;
const WRAPPED_START = /^((```|\/\/|#).*\n\s*){1,20}(\[\s*)?\{\s*"/;
const SSE_START = /^(data:|event:|id:|retry:|:|HTTP\/\d)/;

/** Models write all of these too, so the extension and the content must agree. */
const OTHER_STRUCTURES: [name: string, extension: RegExp, start: RegExp][] = [
  ["a table", /^\.[ct]sv$/, /^[^\n]*[,;\t]/],
  ["YAML", /^\.ya?ml$/, /^(---|- |#|[\w-]+:)/],
  ["TOML", /^\.toml$/, /^([[#]|[\w.-]+ *=)/],
  ["XML", /^\.xml$/, /^</],
];

function isBinary(head: string): boolean {
  const sample = head.slice(0, 4096);
  const odd = sample.match(/[^\P{Cc}\s]|\ufffd/gu)?.length ?? 0;
  return sample.includes("\0") && odd > sample.length / 16;
}

/** JSON Lines whose first line is damaged, as `tail -c` or a banner leaves it. */
function isMostlyRecords(head: string): boolean {
  const lines = head.split("\n").filter((line) => line.trim() !== "");
  return lines.filter((line) => line.startsWith('{"')).length > lines.length / 2;
}

export const BINARY = { unreadable: "binary data, or UTF-16 with no byte-order mark" };

export function detectFraming(head: string, path: string): FileFraming {
  if (isBinary(head)) return BINARY;
  const start = head.trimStart();
  if (SSE_START.test(start) && /^data: ?\{/m.test(start)) return "sse";
  if (JSON_START.test(start) || isMostlyRecords(start)) return "json";
  if (WRAPPED_START.test(start)) return "wrapped-json";
  const extension = extname(path.toLowerCase().replace(/\.gz$/, ""));
  const other = OTHER_STRUCTURES.find(
    ([, name, opening]) => name.test(extension) && opening.test(start),
  );
  return other ? { unreadable: other[0] } : "text";
}
