// An earlier release, built, for benchmarks that measure this tree beside it in one run.

import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));

/** The folder in `LOOPBRAKE_RELEASED`, or else one under build/ that is made from git once. */
export function releasedBuild(commit = "81bcd3b") {
  if (process.env.LOOPBRAKE_RELEASED) return process.env.LOOPBRAKE_RELEASED;
  const folder = join(root, "build", commit);
  if (existsSync(join(folder, "dist/index.d.ts"))) return folder;
  const archive = execFileSync("git", ["archive", commit], { cwd: root, maxBuffer: Infinity });
  mkdirSync(folder, { recursive: true });
  execFileSync("tar", ["-x", "-C", folder, "--exclude=biome.json", "--exclude=test"], {
    input: archive,
  });
  // It has dependencies of its own, and builds itself once they are installed.
  execFileSync("npm", ["ci", "--prefer-offline", "--no-audit"], { cwd: folder, stdio: "pipe" });
  return folder;
}
