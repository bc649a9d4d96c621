import { createReadStream } from "node:fs";
import { readdir, realpath, stat } from "node:fs/promises";
import { basename, dirname, join, resolve, sep } from "node:path";
import type { Chunks } from "./bytes.js";
import { reason } from "./errors.js";
import { type Input, type ReadOptions, readInput } from "./read.js";
import type { ReadEvent } from "./records.js";

export const STDIN = "-";
export const STDIN_NAME = "(standard input)";

/** Not looked at inside a folder: version control, packages, and Claude Code's side files. */
const IGNORED = /^(\.git|node_modules|tool-results|sessions-index\.json|agent-.+\.meta\.json)$/;

/** OpenHands saves a run as a folder named `events`, with a file for each. */
const EVENT_FILE = /^(\d+|event-\d+.*)\.json$/;

const byName = new Intl.Collator("en", { numeric: true }).compare;

async function* joined(files: string[]): Chunks {
  for (const file of files) {
    yield* createReadStream(file);
    yield Buffer.from("\n");
  }
}

/** Reads files, folders and standard input. Each is read once, however many ways lead to it. */
export class Inputs {
  /** For a display of progress. */
  readonly progress = { file: "", files: 0, bytes: 0 };
  readonly #options: ReadOptions;
  readonly #own: Set<string>;
  readonly #seen = new Set<string>();

  /** `own` are the command's own files, such as last time's report, which a folder may hold. */
  constructor(options: ReadOptions = {}, own: (string | undefined)[] = []) {
    this.#options = options;
    this.#own = new Set(own.flatMap((path) => (path === undefined ? [] : resolve(path))));
  }

  async *read(paths: string[]): AsyncIterable<ReadEvent> {
    for (const path of new Set(paths)) {
      if (path === STDIN) yield* this.#file({ file: STDIN_NAME, open: () => process.stdin });
      else yield* this.#path(path, false);
    }
  }

  async *#path(path: string, found: boolean): AsyncIterable<ReadEvent> {
    if (found && this.#own.has(resolve(path))) return;
    try {
      const stats = await stat(path);
      // A pipe, as in `<(command)`, has no real path; in a folder it would wait for ever.
      const isPipe = !stats.isDirectory() && !stats.isFile();
      const identity = isPipe ? path : await realpath(path);
      if (this.#seen.has(identity) || (isPipe && found)) return;
      this.#seen.add(identity);
      if (stats.isDirectory()) yield* this.#folder(path, found);
      else yield* this.#file({ file: path, open: () => createReadStream(path), found });
    } catch (error) {
      yield { type: "problem", problem: { file: path, message: reason(error) } };
    }
  }

  async *#folder(folder: string, found: boolean): AsyncIterable<ReadEvent> {
    const names = (await readdir(folder)).filter((name) => !IGNORED.test(name)).sort(byName);
    const paths = names.map((name) => join(folder, name));
    if (paths.length === 0) {
      if (!found) throw new Error("the folder has nothing to scan");
    } else if (basename(folder) === "events" && names.every((name) => EVENT_FILE.test(name))) {
      yield* this.#file({ file: folder, open: () => joined(paths) });
    } else for (const path of paths) yield* this.#path(path, true);
  }

  async *#file(input: Input): AsyncIterable<ReadEvent> {
    this.progress.file = input.file;
    this.progress.files++;
    const included = new Set<string>();
    const counted = { ...input, open: () => this.#counted(input.open()) };
    for await (const event of readInput(counted, this.#options)) {
      if (event.type === "include") included.add(event.path);
      else yield event;
    }
    const folder = dirname(input.file);
    for (const path of included) {
      if (await isInside(folder, join(folder, path))) yield* this.#path(join(folder, path), true);
    }
  }

  async *#counted(source: Chunks): Chunks {
    for await (const chunk of source) {
      this.progress.bytes += chunk.length;
      yield chunk;
    }
  }
}

/** A transcript names its sub-agents' files, but may not lead the scan out of its own folder. */
async function isInside(folder: string, path: string): Promise<boolean> {
  const [outer, inner] = await Promise.all(
    [folder, path].map((each) => realpath(each).catch(() => "")),
  );
  return Boolean(outer && inner?.startsWith(outer + sep));
}
