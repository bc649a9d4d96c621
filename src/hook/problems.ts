import { mkdirSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fingerprint } from "../agent/fingerprint.js";
import { codeOf } from "../files/errors.js";
import { OWNER_ONLY } from "../files/folders.js";
import { conversationsFolder } from "./state.js";

/**
 * Whether the person has yet to be told of a problem. A marker file records that they have been:
 * beside the state, or in the temporary folder if the state is the problem. Gives `undefined` if
 * neither can be written.
 */
export function isNews(conversation: string, problem: string): boolean | undefined {
  for (const folder of [conversationsFolder, tmpdir]) {
    try {
      const marker = join(folder(), `loopbrake-told-${fingerprint([conversation, problem])}`);
      mkdirSync(folder(), { recursive: true, mode: OWNER_ONLY.folder });
      writeFileSync(marker, "", { flag: "wx", mode: OWNER_ONLY.file });
      return true;
    } catch (error) {
      if (codeOf(error) === "EEXIST" && (error as NodeJS.ErrnoException).syscall === "open") {
        return false;
      }
    }
  }
  return undefined;
}
