import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { installPackedBuild, run } from "./support/packed.js";

/** Installs the last commit, which npm must build for itself. */
async function installFromGit() {
  const project = await mkdtemp(join(tmpdir(), "loopbrake-git-"));
  await writeFile(join(project, "package.json"), "{}");
  const url = `git+${pathToFileURL(resolve("."))}`;
  await run("npm", ["install", url, "--prefer-offline", "--no-audit"], { cwd: project });
  return project;
}

test.each([
  ["the tarball", installPackedBuild],
  ["a git URL", installFromGit],
])(
  "installed from %s, import, require and the command all work",
  async (_, install) => {
    const cwd = await install();
    onTestFinished(() => rm(cwd, { recursive: true }));

    const use = 'console.log(createStreamGuard().push("and so on, ".repeat(2000)).action)';
    for (const [type, load] of [
      ["module", 'import { createStreamGuard } from "loopbrake"'],
      ["commonjs", 'const { createStreamGuard } = require("loopbrake")'],
    ]) {
      const args = [`--input-type=${type}`, "--eval", `${load}; ${use}`];
      expect((await run(process.execPath, args, { cwd })).stdout).toBe("stop\n");
    }

    const command = join(cwd, "node_modules/.bin/loopbrake");
    await expect(
      run(command, ["scan", "node_modules/loopbrake/examples/loop.txt"], { cwd }),
    ).rejects.toMatchObject({
      code: 1,
      stdout: expect.stringContaining("period 203 bytes"),
    });
  },
  600_000,
);

test("it installs beside SDKs that are older than its adapters need", async () => {
  const old = { openai: "5", ai: "5", "@google/genai": "1", "@huggingface/transformers": "3" };
  const cwd = await installPackedBuild({ ...old, zod: "3" }, "--package-lock-only");
  onTestFinished(() => rm(cwd, { recursive: true }));
  const { packages } = JSON.parse(await readFile(join(cwd, "package-lock.json"), "utf8"));
  expect(packages).toHaveProperty(["node_modules/loopbrake"]);
  for (const [name, major] of Object.entries(old)) {
    expect(packages[`node_modules/${name}`].version.split(".")[0]).toBe(major);
  }
}, 600_000);
