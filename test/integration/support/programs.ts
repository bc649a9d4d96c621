import { accessSync, constants } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

const FROM_NPM = "npm ci --prefix test/integration";

const HOW_TO_INSTALL = {
  "llama-server": "micromamba create -p test/integration/.llama -c conda-forge 'llama.cpp=*=cpu*'",
  wasm2c: "micromamba create -p test/integration/.wabt -c conda-forge wabt simde",
  chromium: "apt-get install chromium",
  nginx: "apt-get install nginx",
  workerd: FROM_NPM,
  deno: FROM_NPM,
  bun: FROM_NPM,
};

const local = (path: string) => fileURLToPath(new URL(`../${path}`, import.meta.url));

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/**
 * The path of a program: the variable named after it (LLAMA_SERVER, CHROMIUM and so on), or else
 * the copy installed for these tests, or else the one on PATH. A missing one fails the test.
 */
export function findProgram(name: keyof typeof HOW_TO_INSTALL): string {
  const variable = name.toUpperCase().replace("-", "_");
  const chosen = process.env[variable];
  const onPath = process.env.PATH?.split(delimiter) ?? [];
  const installed = ["node_modules/.bin", ".llama/bin", ".wabt/bin"].map(local);
  const folders = [...installed, ...onPath, "/usr/sbin"];
  const candidates = chosen ? [chosen] : folders.map((folder) => join(folder, name));
  const path = candidates.find(isExecutable);
  if (path) return path;
  throw new Error(
    chosen
      ? `${variable} is set to ${chosen}, which is not a program.`
      : `This test needs ${name}. Set ${variable} to its path, or run: ${HOW_TO_INSTALL[name]}`,
  );
}

/** A loopback port for a program that cannot be asked to pick its own. */
export async function freePort(): Promise<number> {
  const server = createServer();
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  const { port } = server.address() as AddressInfo;
  await new Promise((resolve) => server.close(resolve));
  return port;
}
