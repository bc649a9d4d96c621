import { fileURLToPath } from "node:url";
import { inlineWasm } from "../../rollup.config.js";

// The page runs the code behind `loopbrake scan`, which is not exported, so it is built from source.
export default {
  plugins: [inlineWasm],
  resolve: { alias: { loopbrake: fileURLToPath(new URL("../../src/index.ts", import.meta.url)) } },
};
