/**
 * A cleaned file looks like any other file of generations, since its rows are copied as they were.
 * So `clean` keeps a note of each file that it writes, and replaces only one that is unchanged since.
 */
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { attempt } from "../files/errors.js";
import { OWNER_ONLY, stateFolder } from "../files/folders.js";
import type { FileKind } from "./output-file.js";

const notesFolder = (): string => join(stateFolder(), "cleaned");

const notePath = (file: string): string =>
  join(notesFolder(), createHash("sha256").update(realpathSync(file)).digest("hex"));

function note(file: string): string {
  const { size, mtimeMs } = statSync(file);
  return JSON.stringify({ version: 1, size, mtimeMs });
}

export const CLEANED_FILE: FileKind = {
  name: "one that loopbrake clean wrote",
  holds: (file) => attempt(() => readFileSync(notePath(file), "utf8")) === note(file),
};

/** Without the note, the next run only asks for another name. */
export function noteCleaned(file: string): void {
  attempt(() => {
    mkdirSync(notesFolder(), { recursive: true, mode: OWNER_ONLY.folder });
    writeFileSync(notePath(file), note(file));
  });
}
