// npm runs this before packing, and when it installs from a git URL or a folder.
import { existsSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { installBuildTools } from './build-tools.mjs';

const root = dirname(import.meta.dirname);
if (!existsSync(join(root, 'node_modules/esbuild'))) installBuildTools(root);
await import('./build.mjs');

// For a global install from git, npm prepares a temporary clone twice. The first time it links the clone as the global
// package; it would then unpack the result through that link, and delete the clone.
const { npm_config_global_prefix: prefix, npm_package_name: name, _PACOTE_NO_PREPARE_: isFirstRun } = process.env;
if (prefix && !isFirstRun && basename(root).startsWith('git-clone')) {
  const installed = join(prefix, 'lib/node_modules', name);
  if (existsSync(installed) && realpathSync(installed) === root) {
    unlinkSync(installed);
    mkdirSync(installed);
  }
}
