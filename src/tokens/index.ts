export type { Markers } from "../kernel/batch.js";
export {
  createTokenGuard,
  type TokenFinding,
  type TokenGuard,
  type TokenGuardOptions,
} from "./guard.js";
export type { Vocabulary } from "./vocabulary.js";
