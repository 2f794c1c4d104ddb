import { readdirSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import which from 'which';
import { isHomeOrAbove } from '../git/git.ts';
import { homeDir } from '../system/folders.ts';

type Cache = {
  tool?: string;
  /** Below the home folder. */
  at?: string;
  /** The variables that name another place. */
  moved?: string[];
  /** The tool's settings and logins lie at the top, so only folders in it are opened: these, and any that it has made. */
  parts?: string[];
  /** Settings and logins beside which the tool has to make files, so that they cannot be closed. */
  exposed?: string[];
};

type Place = { path: string; wanted: boolean };

/** Folders in a tool's own that hold what the user has written or installed. */
const USERS_OWN = /^(bin|init\.d|\.git)$/;
const GRADLE = ['caches', 'wrapper', 'daemon', 'native', 'jdks', 'workers', 'notifications', '.tmp', 'kotlin-profile'];
const SBT = [
  '.credentials',
  'repositories',
  ...['global', 'credentials', 'sonatype', 'plugins/plugins'].map((name) => `1.0/${name}.sbt`),
];

/** What ordinary builds and installs write to. Folders that hold a user's sources or private keys are not. */
const CACHES: Cache[] = [
  { tool: 'sh', at: '.cache', moved: ['XDG_CACHE_HOME'], exposed: ['huggingface/token', 'huggingface/stored_tokens'] },
  { tool: 'npm', at: '.npm', moved: ['npm_config_cache', 'NPM_CONFIG_CACHE'] },
  { tool: 'pnpm', at: '.local/share/pnpm', moved: ['PNPM_HOME', 'npm_config_store_dir'] },
  { tool: 'pnpm', at: '.local/state/pnpm' },
  { tool: 'yarn', at: '.yarn', moved: ['YARN_CACHE_FOLDER', 'YARN_GLOBAL_FOLDER'] },
  { tool: 'bun', at: '.bun/install', moved: ['BUN_INSTALL_CACHE_DIR'] },
  { tool: 'cargo', at: '.cargo', moved: ['CARGO_HOME'], parts: ['registry', 'git'] },
  { tool: 'rustup', at: '.rustup', moved: ['RUSTUP_HOME'], parts: ['toolchains', 'downloads', 'tmp', 'update-hashes'] },
  { tool: 'go', at: 'go/pkg', moved: ['GOMODCACHE', 'GOCACHE'] },
  { tool: 'go', at: 'go/bin' },
  { tool: 'java', at: '.gradle', moved: ['GRADLE_USER_HOME'], parts: GRADLE },
  { tool: 'java', at: '.m2', parts: ['repository', 'wrapper', 'mvnd', 'build-cache'] },
  { tool: 'sbt', at: '.sbt', exposed: SBT },
  { tool: 'sbt', at: '.ivy2', exposed: ['.credentials', 'ivysettings.xml'] },
  { tool: 'dotnet', at: '.nuget', moved: ['NUGET_PACKAGES'], exposed: ['NuGet/NuGet.Config'] },
  { tool: 'dotnet', at: '.dotnet' },
  { tool: 'dotnet', at: '.local/share/NuGet' },
  { tool: 'uv', at: '.local/share/uv', moved: ['UV_CACHE_DIR'], exposed: ['credentials/credentials.toml'] },
  { tool: 'pipenv', at: '.local/share/virtualenvs', moved: ['WORKON_HOME'] },
  { tool: 'bundle', at: '.bundle/cache' },
  { tool: 'gem', at: '.gem', moved: ['GEM_HOME'], exposed: ['credentials'] },
  { tool: 'gem', at: '.local/share/gem', exposed: ['credentials'] },
  { tool: 'composer', at: '.composer/cache', moved: ['COMPOSER_CACHE_DIR'] },
  { tool: 'mix', at: '.hex', moved: ['HEX_HOME'], exposed: ['hex.config'] },
  { tool: 'mix', at: '.mix', moved: ['MIX_HOME'] },
  { tool: 'dart', at: '.pub-cache', moved: ['PUB_CACHE'], exposed: ['credentials.json'] },
  { tool: 'cabal', at: '.cabal', exposed: ['config'] },
  { tool: 'stack', at: '.stack', exposed: ['config.yaml', 'upload/credentials.json'] },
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
  ...['.node-gyp', '.pnpm-store', '.conda/pkgs'].map((at) => ({ at })),
  { at: '.ccache', moved: ['CCACHE_DIR'], exposed: ['ccache.conf'] },
  { at: '.android', exposed: ['debug.keystore', 'adbkey', 'adbkey.pub'] },
  { at: '.cocoapods', exposed: ['config.yaml'] },
  { at: '.swiftpm', exposed: ['configuration/registries.json', 'configuration/mirrors.json'] },
  { moved: ['HF_HOME'], exposed: ['token', 'stored_tokens'] },
  ...['Caches', 'pnpm', 'Developer/Xcode/DerivedData', 'Developer/CoreSimulator', 'org.swift.swiftpm'].map((name) => ({
    at: `Library/${name}`,
  })),
  { moved: ['PIP_CACHE_DIR', 'POETRY_CACHE_DIR', 'PRE_COMMIT_HOME', 'DENO_DIR', 'COREPACK_HOME'] },
  { moved: ['CARGO_TARGET_DIR', 'SCCACHE_DIR', 'PLAYWRIGHT_BROWSERS_PATH', 'CYPRESS_CACHE_FOLDER'] },
];

/** The tool caches. A confined tool could not create its own, so those that are `wanted` have to be made first. */
export function cacheFolders(env: NodeJS.ProcessEnv): Place[] {
  return CACHES.flatMap((cache) =>
    placesOf(cache, env).flatMap((place) => (cache.parts ? partsOf(place, cache.parts) : place)),
  );
}

/** The settings and logins that may lie in those folders. */
export function exposedFiles(env: NodeJS.ProcessEnv): string[] {
  return CACHES.flatMap(({ exposed = [], ...cache }) =>
    exposed.flatMap((name) => placesOf({ ...cache, tool: undefined }, env).map(({ path }) => join(path, name))),
  );
}

function placesOf({ tool, at, moved = [] }: Cache, env: NodeJS.ProcessEnv): Place[] {
  const installed = !!tool && !!which.sync(tool, { path: env.PATH, nothrow: true });
  const usual = at ? [{ path: placeOf(at, env), wanted: installed }] : [];
  return [...usual, ...moved.map((name) => ({ path: env[name] ?? '', wanted: true }))].filter(({ path }) =>
    isAbsolute(path),
  );
}

function partsOf({ path, wanted }: Place, parts: string[]): Place[] {
  const named = parts.map((name) => ({ path: join(path, name), wanted }));
  // The folders in the home folder are no tool's.
  if (isHomeOrAbove(path)) return [];
  const made = foldersIn(path).filter((name) => !parts.includes(name) && !USERS_OWN.test(name));
  return [...named, ...made.map((name) => ({ path: join(path, name), wanted: false }))];
}

/** No links, which may lead to the user's dotfiles. */
function foldersIn(folder: string): string[] {
  try {
    return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => (entry.isDirectory() ? entry.name : []));
  } catch {
    return [];
  }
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
