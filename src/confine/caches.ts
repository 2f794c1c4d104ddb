import { isAbsolute, join } from 'node:path';
import which from 'which';
import { homeDir } from '../system/folders.ts';

/** `at` is below the home folder, and `moved` are the variables that name another place. */
type Cache = { tool?: string; at?: string; moved?: string[] };

/** What ordinary builds and installs write to. Folders that hold a user's sources or private keys are not. */
const CACHES: Cache[] = [
  { tool: 'sh', at: '.cache', moved: ['XDG_CACHE_HOME'] },
  { tool: 'npm', at: '.npm', moved: ['npm_config_cache', 'NPM_CONFIG_CACHE'] },
  { tool: 'pnpm', at: '.local/share/pnpm', moved: ['PNPM_HOME', 'npm_config_store_dir'] },
  { tool: 'pnpm', at: '.local/state/pnpm' },
  { tool: 'yarn', at: '.yarn', moved: ['YARN_CACHE_FOLDER', 'YARN_GLOBAL_FOLDER'] },
  { tool: 'bun', at: '.bun/install', moved: ['BUN_INSTALL_CACHE_DIR'] },
  { tool: 'cargo', at: '.cargo', moved: ['CARGO_HOME', 'CARGO_TARGET_DIR'] },
  { tool: 'rustup', at: '.rustup', moved: ['RUSTUP_HOME'] },
  { tool: 'go', at: 'go/pkg', moved: ['GOMODCACHE', 'GOCACHE'] },
  { tool: 'go', at: 'go/bin' },
  { tool: 'java', at: '.gradle', moved: ['GRADLE_USER_HOME'] },
  { tool: 'java', at: '.m2' },
  { tool: 'sbt', at: '.sbt' },
  { tool: 'sbt', at: '.ivy2' },
  { tool: 'dotnet', at: '.nuget', moved: ['NUGET_PACKAGES'] },
  { tool: 'dotnet', at: '.dotnet' },
  { tool: 'dotnet', at: '.local/share/NuGet' },
  { tool: 'uv', at: '.local/share/uv', moved: ['UV_CACHE_DIR'] },
  { tool: 'pipenv', at: '.local/share/virtualenvs', moved: ['WORKON_HOME'] },
  { tool: 'bundle', at: '.bundle/cache' },
  { tool: 'gem', at: '.gem', moved: ['GEM_HOME'] },
  { tool: 'gem', at: '.local/share/gem' },
  { tool: 'composer', at: '.composer/cache', moved: ['COMPOSER_CACHE_DIR'] },
  { tool: 'mix', at: '.hex', moved: ['HEX_HOME'] },
  { tool: 'mix', at: '.mix', moved: ['MIX_HOME'] },
  { tool: 'dart', at: '.pub-cache', moved: ['PUB_CACHE'] },
  { tool: 'cabal', at: '.cabal' },
  { tool: 'stack', at: '.stack' },
  { tool: 'docker', at: '.docker/buildx' },
  { tool: 'mise', at: '.local/state/mise' },
  // Chromium will not start without a place for its headless profile and its crash reports.
  ...['chromium', 'google-chrome'].flatMap((tool) => [
    { tool, at: `.config/${tool}-headless` },
    { tool, at: `.config/${tool}/Crash Reports` },
  ]),
  ...['Chrome-headless', 'Chrome/Crashpad'].map((name) => ({
    tool: '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
    at: `Library/Application Support/Google/${name}`,
  })),
  ...['.ccache', '.node-gyp', '.pnpm-store', '.conda/pkgs', '.android', '.cocoapods', '.swiftpm'].map((at) => ({ at })),
  ...['Caches', 'pnpm', 'Developer/Xcode/DerivedData', 'Developer/CoreSimulator', 'org.swift.swiftpm'].map((name) => ({
    at: `Library/${name}`,
  })),
  { moved: ['PIP_CACHE_DIR', 'POETRY_CACHE_DIR', 'PRE_COMMIT_HOME', 'DENO_DIR', 'COREPACK_HOME'] },
  { moved: ['CCACHE_DIR', 'SCCACHE_DIR', 'PLAYWRIGHT_BROWSERS_PATH', 'CYPRESS_CACHE_FOLDER', 'HF_HOME'] },
];

/** The tool caches. A confined tool could not create its own, so those that are `wanted` have to be made first. */
export function cacheFolders(env: NodeJS.ProcessEnv): { path: string; wanted: boolean }[] {
  const listed = CACHES.flatMap(({ tool, at, moved = [] }) => [
    ...(at
      ? [{ path: placeOf(at, env), wanted: !!tool && !!which.sync(tool, { path: env.PATH, nothrow: true }) }]
      : []),
    ...moved.map((name) => ({ path: env[name] ?? '', wanted: true })),
  ]);
  return listed.filter(({ path }) => isAbsolute(path));
}

function placeOf(at: string, { XDG_CONFIG_HOME, XDG_DATA_HOME, XDG_STATE_HOME, GOPATH }: NodeJS.ProcessEnv): string {
  const roots = {
    '.config/': XDG_CONFIG_HOME,
    '.local/share/': XDG_DATA_HOME,
    '.local/state/': XDG_STATE_HOME,
    'go/': GOPATH?.split(':')[0],
  };
  const [start, root] = Object.entries(roots).find(([usual, moved]) => moved && at.startsWith(usual)) ?? [''];
  return join(root ?? homeDir(), at.slice(start.length));
}
