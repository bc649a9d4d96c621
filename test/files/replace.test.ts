import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { replaceFile } from "../../src/files/replace.js";

function setUp(mode?: number) {
  const folder = fs.mkdtempSync(join(tmpdir(), "loopbrake-replace-"));
  onTestFinished(() => fs.rmSync(folder, { recursive: true }));
  const file = join(folder, "file");
  if (mode) fs.writeFileSync(file, "old");
  if (mode) fs.chmodSync(file, mode);
  return { folder, file, other: join(folder, "other") };
}

const textOf = (file: string) => fs.readFileSync(file, "utf8");
const modeOf = (file: string) => fs.statSync(file).mode & 0o777;

test("a reader sees the old content until the last piece is written", async () => {
  const { folder, file } = setUp(0o664);
  async function* pieces() {
    yield "ne";
    expect(textOf(file)).toBe("old");
    yield Buffer.from("w");
  }
  await replaceFile(file, pieces());
  expect([textOf(file), modeOf(file), fs.readdirSync(folder)]).toEqual(["new", 0o664, ["file"]]);
});

test("a failure on the way leaves the old content and nothing else", async () => {
  const { folder, file } = setUp(0o644);
  function* pieces() {
    yield "half";
    throw new Error("no more");
  }
  await expect(replaceFile(file, pieces())).rejects.toThrow("no more");
  expect([textOf(file), fs.readdirSync(folder)]).toEqual(["old", ["file"]]);
});

test.each([undefined, 0o644])("ownerOnly shuts others out, where the mode was %o", async (mode) => {
  const { file } = setUp(mode);
  await replaceFile(file, "new", { ownerOnly: true });
  expect(modeOf(file)).toBe(0o600);
});

test.runIf(process.geteuid?.() === 0)("the file keeps its owner", async () => {
  const { file } = setUp(0o644);
  fs.chownSync(file, 1234, 5678);
  await replaceFile(file, "new");
  expect(fs.statSync(file)).toMatchObject({ uid: 1234, gid: 5678 });
});

test.each([
  ["a symbolic link", fs.symlinkSync, 0o644],
  ["a symbolic link to nothing yet", fs.symlinkSync, undefined],
  ["a hard link", fs.linkSync, 0o644],
])("it writes through %s", async (_, link, mode) => {
  const { file, other } = setUp(mode);
  link(file, other);
  await replaceFile(other, "new");
  expect([textOf(file), textOf(other)]).toEqual(["new", "new"]);
});

test("an error names the file that was asked for", async () => {
  const file = join(setUp().folder, "missing", "file");
  await expect(replaceFile(file, "new")).rejects.toThrow(`'${file}'`);
});
