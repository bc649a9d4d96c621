/**
 * The few lines of JavaScript that start the hook. They stand in the client's own settings, since
 * any file that they could name may be missing, and some clients refuse every call when a hook fails.
 *
 * They hold no `"`, `$`, `%`, `!`, backslash or backtick, so that sh, PowerShell and cmd all take
 * them as they are between double quotes. An installed command is known by this very text: to change
 * it, teach `isInstalled` in command.ts the old one too.
 */

/** How the hook is started: which copy of loopbrake, and with which flags. */
export interface Launch {
  /** The package's absolute path, or "loopbrake" for the project's own. */
  copy: string;
  flags: string[];
}

/**
 * Finds the `dist` folder of `copy`, in `node_modules` of a folder or of one above it. From a git
 * worktree, whose `.git` file names MAIN/.git/worktrees/NAME, it goes on in the main checkout.
 */
export const FIND = `function find(dir, rest) {
  const dist = path.resolve(dir, 'node_modules', copy, 'dist'), up = path.parse(dir);
  if (fs.existsSync(dist)) return dist;
  try { return find(path.resolve(dir, fs.readFileSync(dir + '/.git', 'utf8').slice(8).trim(), '../../..', rest), '') } catch {}
  if (up.base) return find(up.dir, path.join(up.base, rest));
}`;

export const MISSING =
  "[loopbrake] Not guarding: the package is missing or damaged. Run npm install, or install the hook again.";

/**
 * For `node -e`, where Node's modules are globals. A folder in the temporary folder records that a
 * conversation has been told. Copilot CLI shows a message only as a line of progress.
 */
export const LAUNCHER =
  `const [, copy] = process.argv = process.argv.map(unescape), { env } = process;
${FIND}
try { require(path.join(find(path.resolve(env.CLAUDE_PROJECT_DIR || '.'), ''), 'cli.cjs')) } catch {
  try {
    const event = JSON.parse(fs.readFileSync(0, 'utf8').trim());
    fs.mkdirSync(os.tmpdir() + '/loopbrake-told-' + encodeURIComponent(event.session_id ?? event.sessionId))
  } catch (error) { if (error.code === 'EEXIST') process.exit() }
  const message = '${MISSING}';
  console.log(JSON.stringify(env.COPILOT_PROJECT_DIR ? { type: 'progress', message } : { systemMessage: message }))
}`.replace(/\n\s*/g, " ");
