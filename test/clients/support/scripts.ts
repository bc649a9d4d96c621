/** What the model does in the tests. A command that runs leaves a line in the file `log`. */

export const FAILING = "echo ran >> log; cat missing-notes";

export const NOTICE = /\[loopbrake\] Stopped\. .+ Send a message to go on\./;

/** A call's description changes, as a model's does. Qwen Code itself stops five that are equal. */
export const repeating =
  ({ name, args }) =>
  (pass: number) => ({
    calls: [{ name, args: args.description ? { ...args, description: `Try ${pass}` } : args }],
  });

export function healthyTask({ shell }) {
  const guesses = ["bin", "doc", "etc", "lib", "opt", "src", "usr", "var"];
  const moves = [
    { reasoning: "Start with a note.", calls: [shell("echo first | tee -a log")] },
    { calls: guesses.map((folder) => shell(`ls ${folder}`)) },
    { text: "None of those exist.", calls: [shell("echo last | tee -a log")] },
  ];
  return (pass: number) => moves[pass - 1] ?? { text: "All done." };
}
