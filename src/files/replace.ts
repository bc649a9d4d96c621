/**
 * Writes a file all at once, so that a reader sees the old content or the new, and a failure on the
 * way loses nothing. The libraries for this take no stream, and install handlers for signals.
 */
import { constants, createReadStream, type Stats } from "node:fs";
import * as fs from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { OWNER_ONLY } from "./folders.js";

type Piece = string | Uint8Array;
type FileContent = Piece | Iterable<Piece> | AsyncIterable<Piece>;

const ignoring =
  (...codes: string[]) =>
  (error: NodeJS.ErrnoException): undefined => {
    if (!codes.includes(error.code ?? "")) throw error;
  };

/** Where a path leads, even if nothing is there yet. */
async function destination(path: string): Promise<string> {
  const link = await fs.readlink(path).catch(ignoring("ENOENT", "EINVAL"));
  return link === undefined ? path : destination(resolve(await fs.realpath(dirname(path)), link));
}

/** Gives false if a new file cannot stand in for the old one. */
async function takePlace(partial: string, file: string, old: Stats, mode: number) {
  if (old.nlink > 1) return false;
  const moved = fs
    .chown(partial, old.uid, old.gid)
    .then(() => fs.chmod(partial, mode))
    .then(() => fs.rename(partial, file))
    .then(() => true);
  // The file is another user's, or is mounted by itself into a container.
  return (await moved.catch(ignoring("EPERM", "EBUSY"))) ?? false;
}

/**
 * Creates or replaces `path`, through any link. A file that was there keeps its owner and its mode,
 * but with `ownerOnly` no one else may read it. The folder must exist.
 */
export async function replaceFile(path: string, content: FileContent, { ownerOnly = false } = {}) {
  const old = await fs.stat(path).catch(ignoring("ENOENT"));
  if (old && !old.isFile()) return fs.writeFile(path, content);
  if (old) await fs.access(path, constants.W_OK);
  const file = await destination(path);
  const partial = `${file}.${process.pid}-${Math.random().toString(36).slice(2)}.part`;
  try {
    await fs.writeFile(partial, content, {
      flag: "wx",
      mode: old || ownerOnly ? OWNER_ONLY.file : 0o666,
    });
    if (!old) return await fs.rename(partial, file);
    if (await takePlace(partial, file, old, ownerOnly ? old.mode & OWNER_ONLY.file : old.mode))
      return;
    if (ownerOnly) await fs.chmod(file, old.mode & OWNER_ONLY.file);
    await fs.writeFile(file, createReadStream(partial));
  } catch (error) {
    // The partial file's name would mean nothing to the user.
    if (error instanceof Error && "path" in error)
      error.message = error.message.replace(partial, path);
    throw error;
  } finally {
    await fs.rm(partial, { force: true }).catch(() => {});
  }
}
