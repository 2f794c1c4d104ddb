import { spawn } from 'node:child_process';
import { accessSync, constants, existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { execaSync } from 'execa';
import { waitFor } from '../../src/system/wait.ts';
import { need } from './needs.ts';

export { fakeInhibitor } from './inhibitor.ts';

const SCRIPT = join(import.meta.dirname, 'user-manager.sh');

/** Starts a real user manager for the sandbox's home. `crash()` then `up()` is a power cut and a boot. */
export async function realSystemd(context, box) {
  const parent = delegatedCgroup();
  need(
    context,
    parent,
    'systemd, user namespaces and a cgroup of its own (systemd-run --user --scope -p Delegate=yes)',
  );
  const cgroup = join(parent, basename(box.dir));
  const { HOME, XDG_RUNTIME_DIR, XDG_CONFIG_HOME } = box.env;
  const env = { HOME, XDG_RUNTIME_DIR, XDG_CONFIG_HOME, PATH: '/usr/bin:/bin', SYSTEMD_LOG_TARGET: 'null' };
  const systemctl = (...args) => box.run('systemctl', ['--user', ...args], { cwd: '/' });

  const manager = {
    /** Resolves to the result, with `stdout` and `exitCode`, and never rejects. */
    systemctl,
    async up() {
      spawn('bash', [SCRIPT, 'up', cgroup], { env, cwd: '/', detached: true, stdio: 'ignore' }).unref();
      const isUp = async () => (await systemctl('is-active', 'default.target')).stdout === 'active';
      if (!(await waitFor(isUp, 30_000))) throw new Error('systemd --user did not start.');
    },
    async crash() {
      await box.run('bash', [SCRIPT, 'kill', cgroup], { cwd: '/', reject: true });
    },
    /** overtime's unit files and loaded units. */
    async leftovers() {
      const files = [XDG_CONFIG_HOME ?? join(HOME, '.config'), XDG_RUNTIME_DIR]
        .flatMap((base) => [join(base, 'systemd/user'), join(base, 'systemd/user/timers.target.wants')])
        .flatMap((folder) => (existsSync(folder) ? readdirSync(folder) : []));
      const { stdout } = await systemctl('list-units', '--all', '--plain', '--no-legend', 'overtime-*');
      return [...files, ...stdout.split('\n')].filter((name) => name.includes('overtime-'));
    },
  };
  box.defer(manager.crash);
  await manager.up();
  return manager;
}

function delegatedCgroup() {
  try {
    const mount = execaSync('findmnt', ['-n', '-t', 'cgroup2', '-o', 'TARGET']).stdout.split('\n')[0];
    const own = join(mount, /^0::(.*)$/m.exec(readFileSync('/proc/self/cgroup', 'utf8'))[1]);
    accessSync('/lib/systemd/systemd', constants.X_OK);
    accessSync(join(own, 'cgroup.procs'), constants.W_OK);
    execaSync('unshare', [...(process.getuid() === 0 ? [] : ['--map-current-user']), '--mount', '--cgroup', 'true']);
    return own;
  } catch {
    return undefined;
  }
}
