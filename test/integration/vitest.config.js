import { defineConfig } from "vitest/config";
import unit from "../../vitest.config.js";

export default defineConfig({
  ...unit,
  test: {
    include: ["test/integration/**/*.test.ts"],
    // A server goes on decoding until its client is scheduled, so a busy machine skews the counts.
    fileParallelism: false,
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
