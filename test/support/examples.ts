import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const AsyncFunction = (async () => {}).constructor;

/** The fenced blocks of one language in a page, given by its path from the project's root. */
export function examplesIn(page: string, language = "js"): string[] {
  const fence = new RegExp(`\`\`\`${language}\\n(.*?)\`\`\``, "gs");
  return [...readFileSync(page, "utf8").matchAll(fence)].map(([, code]) => code);
}

/** Runs an example on the CommonJS build, with its free names bound by `names`. */
export function runExample(code: string, names: object): Promise<void> {
  const scope = { ...names, require: createRequire(import.meta.url) };
  const body = code.replace(/^import (.*) from (".*");$/gm, "const $1 = require($2);");
  return AsyncFunction(...Object.keys(scope), `{${body}}`)(...Object.values(scope));
}
