import { execFile } from "node:child_process";
import { mkdtemp, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

export const run = promisify(execFile);

const ROOT = fileURLToPath(new URL("../../..", import.meta.url));

/** Packs the last build, and adds it to a new project with these dependencies. Gives that folder. */
export async function installPackedBuild(dependencies = {}, ...flags: string[]): Promise<string> {
  const project = await mkdtemp(join(tmpdir(), "loopbrake-packed-"));
  const npm = (...args: string[]) => run("npm", [...args, "--ignore-scripts"], { cwd: project });
  await writeFile(join(project, "package.json"), JSON.stringify({ type: "module", dependencies }));
  const [{ filename }] = JSON.parse((await npm("pack", ROOT, "--json")).stdout);
  await npm("install", `./${filename}`, "--prefer-offline", "--no-audit", "--no-fund", ...flags);
  return project;
}
