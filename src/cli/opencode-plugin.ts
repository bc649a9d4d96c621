/** The entry that the plugin file from `hook install opencode` imports. Later releases keep it. */
import type { HookAnswer } from "../clients/client.js";
import { opencode } from "../clients/opencode.js";
import { callHook } from "../hook/call.js";
import { createPlugin, type PluginContext } from "../hook/opencode-plugin.js";
import { readHookFlags } from "./hook-flags.js";

export const plugin = (context: PluginContext, args: string[]) =>
  createPlugin(context, async (input) => {
    const { output } = await callHook(opencode, input, (folder) => readHookFlags(args, folder));
    return output as HookAnswer;
  });
