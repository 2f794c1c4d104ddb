import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { packageFile } from '../../system/folders.ts';
import { PLUGIN_NAME } from './command-list.ts';
import { claudeDir } from './folders.ts';

/** The marketplace has the plugin's name. */
export const PLUGIN_ID = `${PLUGIN_NAME}@${PLUGIN_NAME}`;

/** Where plugin/build.mjs works. */
export function pluginData(): string {
  return join(claudeDir(), 'plugins/data', PLUGIN_ID.replace('@', '-'));
}

/** Whether the plugin built this copy of the package, and so brings its commands and hooks. */
export function isPluginBuild(root = packageFile()): boolean {
  return existsSync(join(root, 'built-from'));
}
