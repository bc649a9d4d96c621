import { defineConfig } from "vitest/config";
import { inlineWasm } from "./rollup.config.js";

export default defineConfig({
  plugins: [inlineWasm],
  test: {
    include: ["test/**/*.test.ts"],
    exclude: ["test/integration/**", "test/clients/**"],
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
});
