import { access, constants, stat } from "node:fs/promises";
import { dirname } from "node:path";
import { replaceFile } from "../files/replace.js";
import { reason } from "../transcripts/errors.js";
import { STDIN } from "../transcripts/inputs.js";

/** What a command writes. */
export interface FileKind {
  /** Such as "a loopbrake report". */
  name: string;
  /** Whether the file at `path` is one, and so may be replaced. */
  holds(path: string): boolean | Promise<boolean>;
}

const statOf = (path: string) => stat(path).catch(() => undefined);

/**
 * A file that a flag names for a command to write. In `--html logs/*.jsonl` the name was forgotten,
 * and the shell has put a transcript in its place. So only a file of the same kind is replaced.
 */
export class OutputFile {
  private constructor(
    readonly flag: string,
    readonly path: string,
  ) {}

  /** Call it first, so that a refusal comes before the work and not after it. */
  static async claim(flag: string, path: string, inputs: string[], kind: FileKind) {
    const file = new OutputFile(flag, path);
    await file.#check(inputs, kind).catch(file.#fail);
    return file;
  }

  write(content: Parameters<typeof replaceFile>[1], options?: { ownerOnly: boolean }) {
    return replaceFile(this.path, content, options).catch(this.#fail);
  }

  readonly #fail = (error: unknown): never => {
    throw new Error(`${this.flag} ${this.path}: ${reason(error)}`, { cause: error });
  };

  async #check(inputs: string[], kind: FileKind): Promise<void> {
    const old = await statOf(this.path);
    await access(old ? this.path : dirname(this.path), constants.W_OK);
    if (old?.isDirectory()) throw new Error("that is a folder");
    // A pipe or a terminal has nothing to lose.
    if (!old?.isFile()) return;
    const stats = await Promise.all(
      inputs.map((input) => statOf(input === STDIN ? "/dev/stdin" : input)),
    );
    if (stats.some((input) => input?.ino === old.ino && input.dev === old.dev)) {
      throw new Error("that file is also an input");
    }
    if (old.size > 0 && !(await kind.holds(this.path))) {
      throw new Error(`that file is not ${kind.name}, so it was left alone; name another`);
    }
  }
}
