import type { Settings } from "./options.js";
import type { Finding } from "./verdict.js";

/** Runs the caller's functions so that one which throws cannot leave a guard half way through. */
export class Callbacks {
  readonly #settings: Settings;
  /** In a list, since `undefined` can be thrown too. */
  #thrown: [error: unknown] | undefined;

  constructor(settings: Settings) {
    this.#settings = settings;
  }

  readonly feedback = (finding: Finding): string | undefined =>
    this.#call(this.#settings.feedback, finding);

  /** Applies the caller's own wording, if any, to a finding's feedback. */
  reword<F extends Finding>(finding: F): F {
    const text = this.feedback(finding);
    return typeof text === "string" ? { ...finding, feedback: text } : finding;
  }

  onFinding(finding: Finding): void {
    this.#call(this.#settings.onFinding, finding);
  }

  /** Call it when the guard's work is done: it returns `result`, or throws the first error held. */
  finish<T>(result: T): T {
    const thrown = this.#thrown;
    if (!thrown) return result;
    this.#thrown = undefined;
    throw thrown[0];
  }

  #call<T>(callback: ((finding: Finding) => T) | undefined, finding: Finding): T | undefined {
    try {
      return callback?.(finding);
    } catch (error) {
      this.#thrown ??= [error];
      return undefined;
    }
  }
}
