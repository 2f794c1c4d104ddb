import * as v from 'valibot';
import { settingsLayers } from '../claude/config/settings-file.ts';
import { readText } from '../system/files.ts';
import { parseIfValid } from '../system/json.ts';
import { withoutBom } from '../system/text.ts';

type Variables = Record<string, string | undefined>;

const Layer = v.object({ env: v.record(v.string(), v.unknown()) });

/**
 * The variables of a Claude Code started in `project`, whose settings files outrank its environment. `all` is what it
 * would see. `users` leaves out what a repository has set, and `managed` is what not even `--settings` can change.
 */
export function variablesIn(project: string, env: Variables): Record<'all' | 'users' | 'managed', Variables> {
  const [managed = {}, local, shared, user] = settingsLayers(project).map(envOf);
  const repository = { ...shared, ...local };
  const inherited = Object.fromEntries(Object.entries(env).filter(([name, value]) => repository[name] !== value));
  return { all: { ...env, ...user, ...repository, ...managed }, users: { ...inherited, ...user, ...managed }, managed };
}

function envOf(file: string): Variables {
  const { env = {} } = parseIfValid(Layer, withoutBom(readText(file) ?? '')) ?? {};
  return Object.fromEntries(Object.entries(env).map(([name, value]) => [name, String(value)]));
}
