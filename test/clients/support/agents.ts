/**
 * How to run each coding agent with no terminal, against the model at `origin` and nothing else.
 * Their own loop detection is off where it can be, so that any stop is loopbrake's.
 */
import { fileURLToPath } from "node:url";

const installed = (path: string) =>
  fileURLToPath(new URL(`../node_modules/${path}`, import.meta.url));

const PLATFORM = `${process.platform}-${process.arch}`;

const claude = {
  name: "claude",
  shell: (command: string) => ({ name: "Bash", args: { command } }),
  command: (prompt: string, resume: boolean) => [
    installed(`@anthropic-ai/claude-code-${PLATFORM}/claude`),
    ...["--allowedTools", "Bash,Read,Edit,Agent", "--permission-mode", "default"],
    ...["--output-format", "stream-json", "--verbose"],
    ...(resume ? ["--continue"] : []),
    ...["--print", prompt],
  ],
  env: (origin: string) => ({
    ANTHROPIC_BASE_URL: origin,
    ANTHROPIC_API_KEY: "unused",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  }),
  homeFiles: () => ({}),
};

const codex = {
  name: "codex",
  shell: (cmd: string) => ({ name: "exec_command", args: { cmd } }),
  command: (prompt: string, resume: boolean) => [
    ...[process.execPath, installed("@openai/codex/bin/codex.js"), "exec"],
    ...(resume ? ["resume", "--last"] : []),
    // Stands in for the approval that a person gives in /hooks.
    "--dangerously-bypass-hook-trust",
    prompt,
  ],
  env: () => ({}),
  homeFiles: (origin: string, project: string) => ({
    ".codex/config.toml": `
      model = "scripted"
      model_provider = "loopback"
      sandbox_mode = "danger-full-access"
      check_for_update_on_startup = false
      analytics.enabled = false
      features.plugins = false
      projects.${JSON.stringify(project)}.trust_level = "trusted"
      model_providers.loopback = { name = "loopback", base_url = "${origin}/v1" }
    `,
  }),
};

const gemini = {
  name: "gemini",
  shell: (command: string) => ({ name: "run_shell_command", args: { command } }),
  command: (prompt: string, resume: boolean) => [
    ...[process.execPath, installed("@google/gemini-cli/bundle/gemini.js")],
    ...["--yolo", "--model", "gemini-2.5-flash"],
    ...(resume ? ["--resume", "latest"] : []),
    ...["--prompt", prompt],
  ],
  env: (origin: string) => ({
    GOOGLE_GEMINI_BASE_URL: origin,
    GEMINI_API_KEY: "unused",
    GEMINI_CLI_TRUST_WORKSPACE: "true",
  }),
  homeFiles: () => ({
    ".gemini/settings.json": JSON.stringify({
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      model: { disableLoopDetection: true },
      privacy: { usageStatisticsEnabled: false },
      security: { auth: { selectedType: "gemini-api-key" } },
    }),
  }),
};

const opencode = {
  name: "opencode",
  shell: (command: string) => ({ name: "bash", args: { command, description: "A step" } }),
  command: (prompt: string, resume: boolean) => [
    ...[installed(`opencode-${PLATFORM}/bin/opencode`), "run"],
    ...(resume ? ["--continue"] : []),
    prompt,
  ],
  env: () => ({
    OPENCODE_DISABLE_AUTOUPDATE: "1",
    OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
    OPENCODE_DISABLE_MODELS_FETCH: "1",
    npm_config_offline: "true",
  }),
  homeFiles: (origin: string) => ({
    ".config/opencode/opencode.json": JSON.stringify({
      model: "loopback/scripted",
      permission: { "*": "allow", doom_loop: "allow" },
      provider: {
        loopback: {
          npm: "@ai-sdk/openai-compatible",
          options: { baseURL: `${origin}/v1`, apiKey: "unused" },
          models: { scripted: {} },
        },
      },
    }),
  }),
};

const copilot = {
  name: "copilot",
  shell: (command: string) => ({ name: "bash", args: { command, description: "A step" } }),
  command: (prompt: string, resume: boolean) => [
    ...[installed(`@github/copilot-${PLATFORM}/copilot`), "--allow-all-tools"],
    ...(resume ? ["--continue"] : []),
    ...["--prompt", prompt],
  ],
  env: (origin: string) => ({
    COPILOT_OFFLINE: "true",
    COPILOT_AUTO_UPDATE: "false",
    COPILOT_MODEL: "scripted",
    COPILOT_PROVIDER_BASE_URL: `${origin}/v1`,
  }),
  homeFiles: (_: string, project: string) => ({
    ".copilot/config.json": JSON.stringify({ trustedFolders: [project] }),
  }),
};

const qwen = {
  name: "qwen",
  shell: (command: string) => ({
    name: "run_shell_command",
    args: { command, description: "A step" },
  }),
  command: (prompt: string, resume: boolean) => [
    ...[process.execPath, installed("@qwen-code/qwen-code/cli.js"), "--yolo"],
    ...(resume ? ["--continue"] : []),
    ...["--prompt", prompt],
  ],
  env: (origin: string) => ({
    OPENAI_BASE_URL: `${origin}/v1`,
    OPENAI_API_KEY: "unused",
    OPENAI_MODEL: "scripted",
    QWEN_CODE_NO_RELAUNCH: "true",
  }),
  homeFiles: () => ({
    ".qwen/settings.json": JSON.stringify({
      general: { enableAutoUpdate: false },
      memory: {
        enableManagedAutoMemory: false,
        enableManagedAutoDream: false,
        enableAutoSkill: false,
      },
      model: { skipLoopDetection: true },
      privacy: { usageStatisticsEnabled: false },
      security: { auth: { selectedType: "openai" } },
      telemetry: { enabled: false },
    }),
  }),
};

export const AGENTS = { claude, codex, copilot, gemini, opencode, qwen };
