// Runs each benchmark in a process of its own. Name some to run only those: npm run bench -- agent

import { execFileSync } from "node:child_process";
import { cpus } from "node:os";
import { fileURLToPath } from "node:url";

const ALL = ["stream", "stream-server", "tokens", "agent", "proxy", "hook", "clean", "size"];
const named = process.argv.slice(2);
const unknown = named.find((name) => !ALL.includes(name));
if (unknown) throw new Error(`there is no benchmark "${unknown}"; there are ${ALL.join(", ")}`);

console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}`);
for (const name of named.length ? named : ALL) {
  const file = fileURLToPath(new URL(`${name}.js`, import.meta.url));
  execFileSync(process.execPath, ["--expose-gc", file], { stdio: "inherit" });
}
