/** The names that a built package offers, found as its users would find them. */
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";

const node = (args, cwd) => execFileSync(process.execPath, args, { cwd, encoding: "utf8" });

/** By subpath, its functions and classes, as a "module" or as "commonjs". */
export function exportsOf(folder, type) {
  const { exports } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const subpaths = Object.keys(exports).filter((subpath) => exports[subpath].import);
  const script = `
    const functions = {};
    for (const subpath of ${JSON.stringify(subpaths)}) {
      const exported = ${type === "module" ? "await import" : "require"}("loopbrake" + subpath.slice(1));
      functions[subpath] = Object.keys(exported).filter((key) => typeof exported[key] === "function");
    }
    console.log(JSON.stringify(functions));`;
  return JSON.parse(node([`--input-type=${type}`, "--eval", script], folder));
}

/** By command, such as "hook install", the flags in its help. */
export function flagsOf(cli, command = []) {
  const [own, listed = ""] = node([cli, ...command, "--help"]).split("\nCommands:\n");
  const flags = [...own.matchAll(/^ {2}(?:-\w, )?(--[\w-]+)/gm)].map(([, flag]) => flag);
  const subcommands = listed.split("\n\n")[0].match(/(?<=^ {2})(?!help)[a-z]+/gm) ?? [];
  return Object.assign(
    { [command.join(" ")]: flags },
    ...subcommands.map((name) => flagsOf(cli, [...command, name])),
  );
}
