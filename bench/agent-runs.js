// Plays a recorded run through an agent guard. A step is { tool, args, result, isError, exitCode,
// file, round }, { reply }, { user } or { compacted }; the tool "(invalid)" stands for a pass whose
// `text` held no call that parsed.

function take(agent, { user, reply, compacted, tool, args, text, round, result, ...more }) {
  if (user !== undefined) return agent.userMessage(user);
  if (reply !== undefined) return agent.afterReply(reply);
  if (compacted) return agent.compacted();
  const call = { name: tool, args: tool === "(invalid)" ? { text } : args, round };
  const verdict = agent.beforeTool(call);
  if (verdict.action !== "continue") return verdict;
  const [isError, exitCode] = [more.isError ?? undefined, more.exitCode ?? undefined];
  return agent.afterTool(call, { output: result, isError, exitCode, file: more.file });
}

/** The step, counted from 1, at which the run is halted if it is, and whether a call was blocked. */
export function replay(agent, steps) {
  let blocked = false;
  for (const [at, step] of steps.entries()) {
    if (take(agent, step)?.action === "block") blocked = true;
    if (agent.halted) return { haltedAt: at + 1, blocked };
  }
  return { blocked };
}
