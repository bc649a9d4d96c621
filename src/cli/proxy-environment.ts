/** Each flag of the proxy may come from the environment: `--dump-dir` is `LOOPBRAKE_DUMP_DIR`. */
import type { Command, Option } from "commander";

const SWITCHES = new Map([
  ["1", true],
  ["true", true],
  ["0", false],
  ["false", false],
]);

const variableOf = (option: Option): string =>
  `LOOPBRAKE_${option.name().toUpperCase().replaceAll("-", "_")}`;

function settingOf(option: Option, text: string): unknown {
  if (option.parseArg) return text.split(/\s+/);
  if (option.required) return text;
  const on = SWITCHES.get(text.toLowerCase());
  if (on === undefined) throw new Error(`${variableOf(option)} must be true, false, 1 or 0`);
  return on;
}

/** Commander's own `env` takes `false` to switch a flag on, and an empty variable for a value. */
export function addEnvironment(command: Command): void {
  for (const option of command.options) {
    const key = option.attributeName();
    const text = process.env[variableOf(option)]?.trim();
    // Kubernetes sets LOOPBRAKE_PORT to a tcp:// address beside a Service named loopbrake.
    if (!text || text.startsWith("tcp://") || command.getOptionValueSource(key) === "cli") continue;
    command.setOptionValueWithSource(key, settingOf(option, text), "env");
  }
}
