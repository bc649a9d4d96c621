/** A program written against 81bcd3b's further subpaths. `tsc` checks it, and it is never run. */
import type { GoogleGenAI } from "@google/genai";
import { Runner } from "@openai/agents";
import type { Finding, Verdict } from "loopbrake";
import { guardGoogleGenAI } from "loopbrake/google-genai";
import { checkMessages } from "loopbrake/history";
import { guardRunner, RunHaltedError } from "loopbrake/openai-agents";
import {
  createTokenGuard,
  type Markers,
  type TokenFinding,
  type TokenGuard,
  type TokenGuardOptions,
  type Vocabulary,
} from "loopbrake/tokens";

declare const client: GoogleGenAI;
declare const vocabulary: Vocabulary;
declare const markers: Markers;
declare const error: unknown;

guardGoogleGenAI(client, { mode: "observe" }) satisfies GoogleGenAI;
guardRunner(new Runner()) satisfies Runner;
if (error instanceof RunHaltedError) error.finding satisfies Finding;
(await checkMessages([{ role: "user", content: "Hello." }])) satisfies Verdict;

const options: TokenGuardOptions = { vocabulary, markers, preset: "strict" };
const guard: TokenGuard = createTokenGuard(options);
const sequence = guard.open({ prompt: "Hello." });
for (const found of guard.step(Uint32Array.of(sequence), Uint32Array.of(7))) {
  found.finding satisfies TokenFinding;
  guard.release(found.sequence);
}
guard.close();
