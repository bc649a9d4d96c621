import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "vitest";

/** A folder that lasts as long as the calling file's tests. */
export function temporaryFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "loopbrake-engine-"));
  afterAll(() => rmSync(folder, { recursive: true }));
  return folder;
}
