/** Loaded into each server, to answer the benchmark's questions about its process. */
process.on("message", (question) => {
  if (question === "cpu") {
    const { user, system } = process.cpuUsage();
    process.send(user + system);
  } else if (question === "memory") {
    // Buffers are freed by the collection after the one that finds them dead.
    gc();
    gc();
    const { heapUsed, external, rss } = process.memoryUsage();
    process.send({ live: heapUsed + external, resident: rss });
  }
});
process.on("disconnect", () => process.exit());
