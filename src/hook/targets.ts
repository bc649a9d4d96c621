/** Where a client looks for the hook. */
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { resolve } from "node:path";
import type { Client } from "../clients/client.js";
import { foldersUp } from "../files/project.js";

/** The file for one client's hook: a project's, or with no `project` the user's. */
export interface Target {
  client: Client;
  file: string;
  project?: string;
}

export function targetOf(client: Client, project?: string): Target {
  const { userFolder, projectFolder, file } = client.setup;
  const forUser = resolve(userFolder(process.env, homedir()), file);
  const forProject = project && resolve(project, projectFolder, file);
  // In the home folder the project's settings are the user's.
  if (!forProject || forProject === forUser) return { client, file: forUser };
  return { client, file: forProject, project };
}

/** Those that exist for a client that works in this folder, the nearest first and the user's last. */
export function targetsFrom(client: Client, folder: string): Target[] {
  const inProject = foldersUp(folder).map((each) => targetOf(client, each));
  return [...inProject.filter(({ project }) => project), targetOf(client)].filter(({ file }) =>
    existsSync(file),
  );
}
