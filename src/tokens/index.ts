export {
  createTokenGuard,
  type TokenFinding,
  type TokenGuard,
  type TokenGuardOptions,
} from "./guard.js";
export type { Markers, Vocabulary } from "./vocabulary.js";
