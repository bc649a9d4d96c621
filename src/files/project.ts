/** Which project a folder is in, and where that project keeps a file. */
import { existsSync, readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, relative, resolve } from "node:path";

export const PROJECT_CONFIG = "loopbrake.json";

const isRepository = (folder: string): boolean => existsSync(join(folder, ".git"));

/** The folder and those above it, up to its repository's root. The home folder is no project. */
export function foldersUp(start: string): string[] {
  const folder = resolve(start);
  const parent = dirname(folder);
  const isLast = parent === folder || parent === homedir() || isRepository(folder);
  return isLast ? [folder] : [folder, ...foldersUp(parent)];
}

/** For a folder in a git worktree, the same folder in the main checkout; else the folder itself. */
export function inMainCheckout(folder: string): string {
  const root = foldersUp(folder).find(isRepository);
  if (!root || !statSync(join(root, ".git")).isFile()) return resolve(folder);
  // The file says "gitdir: MAIN/.git/worktrees/NAME". A submodule's names another place.
  const link = readFileSync(join(root, ".git"), "utf8").replace("gitdir:", "").trim();
  const worktrees = dirname(resolve(root, link));
  if (basename(worktrees) !== "worktrees") return resolve(folder);
  return resolve(worktrees, "../..", relative(root, folder));
}

/** The nearest file at that path. A worktree that lacks it uses the main checkout's. */
export function findInProject(folder: string, path: string): string | undefined {
  const folders = [...foldersUp(folder), ...foldersUp(inMainCheckout(folder))];
  return folders.map((each) => resolve(each, path)).find((file) => existsSync(file));
}

export const findProjectConfig = (folder: string): string | undefined =>
  findInProject(folder, PROJECT_CONFIG);

/** The nearest folder with a config or a repository, if there is one. */
export const projectRoot = (folder: string): string | undefined =>
  foldersUp(folder).find((each) => existsSync(join(each, PROJECT_CONFIG)) || isRepository(each));
