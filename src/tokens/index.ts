export {
  createTokenGuard,
  type TokenFinding,
  type TokenGuard,
  type TokenGuardOptions,
} from "./guard.js";
