import { existsSync } from 'node:fs';
import { gitEnv } from '../git/environment.ts';
import { isHomeOrAbove, locate, type Place, type Repository, realPath } from '../git/git.ts';

/** A folder that has snapshots: a work tree, or a folder outside git. */
export type Project = Place | Repository;

/** The project of a session in `dir`. The home folder and those above it are none. */
export async function projectAt(dir: string, env: NodeJS.ProcessEnv = process.env): Promise<Project | undefined> {
  if (isHomeOrAbove(dir, env)) return undefined;
  return (existsSync(dir) && (await locate(dir, env))) || { top: realPath(dir), env: gitEnv(env) };
}

/** Undefined if the project is no work tree, or has lost its git folder. */
export async function repositoryOf(project: Project): Promise<Repository | undefined> {
  if ('gitDir' in project) return project;
  const repo = await locate(project.top, project.env);
  return repo?.top === project.top ? repo : undefined;
}
