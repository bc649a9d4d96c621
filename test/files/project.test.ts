import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { findProjectConfig, projectRoot } from "../../src/files/project.js";

function setUp(...configs: string[]) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "loopbrake-project-")));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const at = (path: string) => join(root, path);
  mkdirSync(at("main/app/src"), { recursive: true });
  for (const folder of configs) writeFileSync(at(`${folder}/loopbrake.json`), "{}");
  const git = (command: string) =>
    execFileSync("git", `-c user.name=a -c user.email=a@b.c ${command} -q`.split(" "), {
      cwd: at("main"),
    });
  return { at, git };
}

test("the nearest config above a folder is the project's", () => {
  const { at } = setUp("main", "main/app");
  expect(findProjectConfig(at("main/app/src"))).toBe(at("main/app/loopbrake.json"));
  expect(projectRoot(at("main/app/src"))).toBe(at("main/app"));
});

test("the search ends at a repository's root", () => {
  const { at, git } = setUp(".");
  git("init");
  expect(findProjectConfig(at("main/app"))).toBeUndefined();
  expect(projectRoot(at("main/app"))).toBe(at("main"));
});

test("the search ends below the home folder", () => {
  const { at } = setUp(".");
  vi.stubEnv("HOME", at("."));
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(findProjectConfig(at("main/app"))).toBeUndefined();
});

test("a worktree uses the main checkout's config until it has its own", () => {
  const { at, git } = setUp("main/app");
  for (const command of ["init", "commit --allow-empty -m first", "worktree add ../side"])
    git(command);
  mkdirSync(at("side/app"));
  expect(findProjectConfig(at("side/app"))).toBe(at("main/app/loopbrake.json"));
  writeFileSync(at("side/loopbrake.json"), "{}");
  expect(findProjectConfig(at("side/app"))).toBe(at("side/loopbrake.json"));
});
