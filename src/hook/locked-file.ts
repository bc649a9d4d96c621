/**
 * Changes a file that other processes change too, any of which may be killed at any moment.
 *
 * A writer puts a claim, an empty file, in the folder FILE.lock, and holds the lock if it then
 * finds no other there. It writes the new content into its claim and renames that over FILE. So a
 * reader never sees half a file, and a writer whose claim was taken for dead and removed cannot
 * overwrite a later one's work: its rename fails, and it starts again.
 *
 * Lock libraries wait out a dead holder for seconds, and take longer to load than a call may spend.
 */
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmdirSync,
  statSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { attempt, codeOf, unless } from "../files/errors.js";
import { OWNER_ONLY } from "../files/folders.js";

/** A claim this old is dead whatever its process id says, since ids are reused. */
const CLAIM_MS = 5_000;
const PATIENCE_MS = 20_000;
const PAUSE_MS = 20;

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === "EPERM";
  }
}

/** Removes the claims of dead processes, and counts those that are left. */
function liveClaims(lock: string): number {
  let live = 0;
  for (const name of readdirSync(lock)) {
    unless(["ENOENT"], () => {
      const age = Math.abs(Date.now() - statSync(join(lock, name)).mtimeMs);
      if (age < CLAIM_MS && isRunning(Number.parseInt(name, 10))) live++;
      else unlinkSync(join(lock, name));
    });
  }
  return live;
}

type Rewrite<T> = (text: string | undefined) => Promise<[text: string, outcome: T]>;

async function tryToChange<T>(file: string, change: Rewrite<T>): Promise<[T] | undefined> {
  const lock = `${file}.lock`;
  const claim = join(lock, `${process.pid}-${Math.random().toString(36).slice(2)}`);
  try {
    mkdirSync(lock, { recursive: true, mode: OWNER_ONLY.folder });
    if (liveClaims(lock) > 0) return undefined;
    writeFileSync(claim, "", { mode: OWNER_ONLY.file });
    if (liveClaims(lock) > 1) return undefined;
    const [text, outcome] = await change(unless(["ENOENT"], () => readFileSync(file).toString()));
    writeFileSync(claim, text, { flag: "r+" });
    renameSync(claim, file);
    return [outcome];
  } catch (error) {
    // Another process has removed the claim, or the empty folder that it was to go in.
    if (codeOf(error) === "ENOENT" && existsSync(dirname(file))) return undefined;
    throw error;
  } finally {
    attempt(() => existsSync(claim) && unlinkSync(claim));
    attempt(() => rmdirSync(lock));
  }
}

/** `change` gets the file's text, if it exists. It may be run again, and only its last run counts. */
export async function changeFile<T>(file: string, change: Rewrite<T>): Promise<T> {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; ) {
    const done = await tryToChange(file, change);
    if (done) return done[0];
    await new Promise((resolve) => setTimeout(resolve, Math.random() * PAUSE_MS));
  }
  throw new Error("it stayed locked by other processes");
}
