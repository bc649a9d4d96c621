/** The file that opencode loads in place of running a command. */
import { FIND, type Launch, MISSING } from "./launcher.js";

export const PLUGIN_HEADER = "// Written by `loopbrake hook install opencode`";

export const pluginOf = ({ copy, flags }: Launch): string =>
  `${PLUGIN_HEADER}, which replaces any change made here.
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

const copy = ${JSON.stringify(copy)};

${FIND}

export async function Loopbrake(context) {
  try {
    const dist = find(fileURLToPath(new URL("../..", import.meta.url)), "");
    const { plugin } = await import(pathToFileURL(path.join(dist, "opencode-plugin.js")).href);
    return plugin(context, ${JSON.stringify(flags)});
  } catch {
    const body = { message: "${MISSING}", variant: "warning" };
    let told;
    return { "chat.message": async () => void (told ??= context.client.tui.showToast({ body }).catch(() => {})) };
  }
}
`;
