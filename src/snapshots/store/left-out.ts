import { spawnSync } from 'node:child_process';
import { basename, dirname, join, relative } from 'node:path';
import { CLAUDE_DATA, claudeDir } from '../../claude/config/folders.ts';
import { realPath } from '../../git/git.ts';
import { isOwnFile, TASK_TREES } from '../../git/own-files.ts';
import { isUnder, lookAt, type RawPath, raw, shown } from '../../git/paths.ts';
import { isPlaceholder } from '../../git/placeholders.ts';
import { stateDir } from '../../state/paths.ts';
import { isWithin } from '../../system/paths.ts';
import type { Project } from '../project.ts';

const CACHE = /^(__pycache__|\.(pytest|mypy|ruff)_cache|\.parcel-cache|\.sass-cache|\.turbo)$/;
const DEPENDENCIES =
  /^(node_modules|bower_components|\.pnpm-store|\.tox|\.nox|\.next|\.nuxt|\.svelte-kit|\.dart_tool)$/;

/** Folders whose tool leaves its mark inside. */
const MARKED: [name: RegExp, mark: string][] = [
  [/venv|^\.?env$/, 'pyvenv.cfg'],
  [/^target$|cache/, 'CACHEDIR.TAG'],
  [/build/, 'CMakeCache.txt'],
];

/** People write folders of these names by hand too, so git must ignore them and what builds them must lie beside. */
const GRADLE = ['build.gradle', 'build.gradle.kts', 'settings.gradle', 'settings.gradle.kts'];
const BUILT_BY = new Map([
  ['dist', ['package.json', 'pyproject.toml', 'setup.py']],
  ['build', ['package.json', 'pyproject.toml', 'setup.py', 'pubspec.yaml', ...GRADLE]],
  ['coverage', ['package.json']],
  ['target', ['Cargo.toml', 'pom.xml', 'build.sbt']],
  ['vendor', ['composer.lock', 'go.sum']],
  ['Pods', ['Podfile.lock']],
  ['.build', ['Package.swift']],
  ['_build', ['mix.exs', 'dune-project']],
  ['.gradle', GRADLE],
]);

/** Git's locks, which would block it if they came back; the project's own index, which is rebuilt; and our scratch. */
const PASSING = /(^|\/)\.git\/(.*\.lock|(.*\/)?overtime-index-[^/]*)$|^\.git\/(index|limit-snapshots)$/;

/** Jobs' timers, which lie in the project of someone who keeps `~/.config` in git. */
const TIMER = /(^|\/)(systemd\/user|LaunchAgents)\/([^/]+\/)?[^/]*overtime[^/]*$/;

/** Whether a file or folder is no part of anyone's work. */
export function isForeign(top: string, path: RawPath): boolean {
  return PASSING.test(path) || TIMER.test(path) || isOwnFile(path) || isPlaceholder(top, path);
}

/** Where Claude Code's folder is in the project. An undo must not take back a renewed login, or any conversation. */
export function claudeDataIn({ top, env }: Project): RawPath[] {
  const folder = realPath(claudeDir(env));
  return isWithin(folder, top) ? CLAUDE_DATA.map((name) => raw(relative(top, join(folder, name)))) : [];
}

/** Returns the test for folders that no snapshot enters: what a tool can rebuild, and overtime's own state. */
export function folderFilter({ top, env }: Project, ignored: Set<RawPath>): (folder: RawPath) => boolean {
  const state = raw(realPath(stateDir(env)));
  const prefix = raw(`${top}/`);
  const has = (folder: RawPath, name: string): boolean => lookAt(top, `${folder}/${name}`) !== undefined;
  // Asked from beside the folder, so that a nested repository answers for its own.
  const isTracked = (folder: RawPath): boolean => {
    const cwd = join(top, shown(dirname(folder)));
    const args = ['--literal-pathspecs', 'ls-files', '--error-unmatch', '--', shown(basename(folder))];
    return spawnSync('git', args, { cwd, env, stdio: 'ignore' }).status === 0;
  };
  return (folder) => {
    // A task's work tree has snapshots of its own.
    if (prefix + folder === state || folder.startsWith(TASK_TREES)) return true;
    // A branch may be named node_modules/x.
    if (/(^|\/)\.git\//.test(folder)) return false;
    const name = basename(folder);
    if (CACHE.test(name)) return true;
    if (DEPENDENCIES.test(name) || MARKED.some(([pattern, mark]) => pattern.test(name) && has(folder, mark)))
      return ignored.has(folder) || !isTracked(folder);
    const built = BUILT_BY.get(name)?.some((file) => has(dirname(folder), file)) ?? false;
    return built && isUnder(folder, ignored) && !has(folder, '.git');
  };
}
