import { join } from "node:path";
import { replaceFile } from "../files/replace.js";
import { DUMP_FORMAT, DUMP_VERSION, type Dump } from "../transcripts/formats/dump.js";

/** What is known of a stop when it is found. */
export interface Stop
  extends Omit<Dump, "format" | "version" | "time" | "history" | keyof Aftermath> {
  /** As JSON, which a worker thread has made. */
  history?: Uint8Array;
}

/** What is known once the reply is over. */
export type Aftermath = Pick<Dump, "lanes" | "ending" | "clipped">;

export interface OpenDump {
  file: string;
  /** Starts to write the file. */
  finish(aftermath: Aftermath): void;
}

/** The folder of `--dump-dir`. */
export class Dumps {
  readonly #folder: string;
  readonly #writes = new Set<Promise<void>>();
  #count = 0;

  constructor(folder: string) {
    this.#folder = folder;
  }

  open({ history, ...stop }: Stop, onError: (error: unknown) => void): OpenDump {
    const time = new Date().toISOString();
    const name = `${time.replace(/[-:.]/g, "")}-${stop.request}-${++this.#count}.json`;
    const file = join(this.#folder, name);
    const finish = (aftermath: Aftermath) => {
      const dump: Dump = {
        format: DUMP_FORMAT,
        version: DUMP_VERSION,
        time,
        ...stop,
        ...aftermath,
      };
      const write = save(file, dump, history)
        .catch(onError)
        .finally(() => this.#writes.delete(write));
      this.#writes.add(write);
    };
    return { file, finish };
  }

  /** Resolves when every finished dump is on disk. */
  async flush(): Promise<void> {
    await Promise.all(this.#writes);
  }
}

/** A dump holds users' text, so only its owner may read it. */
async function save(file: string, dump: Dump, history?: Uint8Array): Promise<void> {
  const json = JSON.stringify(dump);
  const parts = history ? [json.slice(0, -1), ',"history":', history, "}\n"] : [json, "\n"];
  await replaceFile(file, parts, { ownerOnly: true });
}
