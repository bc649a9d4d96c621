import { readFileSync } from "node:fs";
import { unless } from "./errors.js";

/** A file that is to be edited, if it exists. A byte that could not be written back is an error. */
export function readExactly(file: string): string | undefined {
  const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
  return unless(["ENOENT"], () => decoder.decode(readFileSync(file)));
}
