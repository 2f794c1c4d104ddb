import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { execa, execaSync } from 'execa';

export const ROOT = resolve(import.meta.dirname, '../..');
export const CLI = join(ROOT, 'dist/cli.cjs');

/** A scratch home with a git project in it, and an environment built from nothing. Removed when the test ends. */
export function sandbox(context, { homeName = 'home', projectName = 'project', env: extra = {} } = {}) {
  // Socket paths are limited to about 100 bytes, which the default temporary folder of macOS would overrun.
  const dir = realpathSync(mkdtempSync('/tmp/ot-'));
  const home = join(dir, homeName);
  const project = join(home, projectName);
  const bin = join(dir, 'bin');
  for (const folder of [project, bin, join(dir, 'run')]) mkdirSync(folder, { recursive: true, mode: 0o700 });
  symlinkSync(process.execPath, join(bin, 'node'));

  const env = {
    HOME: home,
    PATH: `${bin}:/usr/bin:/bin`,
    LANG: 'C.UTF-8',
    TERM: 'xterm-256color',
    TZ: 'UTC',
    XDG_RUNTIME_DIR: join(dir, 'run'),
    // The command hooks are the base. A test of the module switches it on.
    OVERTIME_MODULE: '0',
    ...extra,
  };
  const options = (more = {}) => ({ cwd: project, extendEnv: false, ...more, env: { ...env, ...more.env } });
  const cleanups = [];
  const box = {
    dir,
    home,
    project,
    bin,
    env,
    /** Unlike the global one, this test's own `expect` can poll while other tests run beside it. */
    expect: context.expect,
    state: join(home, '.local/state/overtime'),
    claudeDir: env.CLAUDE_CONFIG_DIR ?? join(home, '.claude'),
    /** Runs before the folder is removed; last in, first out. */
    defer: (cleanup) => cleanups.unshift(cleanup),
    run: (file, args, more) => execa(file, args, options({ reject: false, input: '', ...more })),
    cli: (args, more) => box.run(process.execPath, [CLI, ...args], more),
    json: async (args, more) => JSON.parse((await box.cli([...args, '--json'], { reject: true, ...more })).stdout),
    git: (...args) => execaSync('git', args, options()).stdout,
    /** Writes a file, by a path that is absolute or relative to the project. */
    write(path, content, mode) {
      const file = resolve(project, path);
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, content, { mode });
      return file;
    },
  };
  context.onTestFinished(async () => {
    for (const cleanup of cleanups) await cleanup();
    rmSync(dir, { recursive: true, force: true, maxRetries: 10 });
  });

  box.write(join(home, '.gitconfig'), '[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n');
  box.write('README.md', '# Project\n');
  box.git('init', '-q');
  box.git('add', '.');
  box.git('commit', '-qm', 'Start');
  return box;
}
