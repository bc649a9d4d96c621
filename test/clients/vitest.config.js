import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/clients/*.test.ts"],
    // Each client takes a few hundred megabytes and several seconds to start.
    fileParallelism: false,
    testTimeout: 180_000,
  },
});
