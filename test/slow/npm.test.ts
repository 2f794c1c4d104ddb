import { existsSync, lstatSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { newUser } from './rig.ts';

const SOURCES = {
  async tarball({ box, clone }) {
    const { stdout } = await box.run('npm', ['pack', '--silent'], {
      cwd: clone,
      reject: true,
    });
    return [join(clone, stdout)];
  },
  git: ({ clone }) => ['--allow-git=root', `git+file://${clone}`],
};

test.for(Object.keys(SOURCES))(
  'installed from a %s source, it runs a job that has waited through an upgrade',
  async (source, context) => {
    const user = await newUser(context);
    const { box, claude } = user;
    const prefix = join(box.home, 'npm');
    const root = join(prefix, 'lib/node_modules/overtime-ctl');
    const npm = (...args) => box.run('npm', [...args, '--global', '--prefix', prefix], { reject: true });
    await npm('install', ...(await SOURCES[source](user)));
    expect(lstatSync(root).isDirectory()).toBe(true);
    expect(readdirSync(root)).not.toContain('src');
    expect(existsSync(join(box.claudeDir, 'settings.json'))).toBe(false);
    user.useCommand(join(prefix, 'bin/overtime-ctl'));

    const empty = join(box.dir, 'empty');
    mkdirSync(empty);
    const env = { HOME: empty, XDG_RUNTIME_DIR: undefined };
    expect((await box.cli(['self-test'], { env })).stdout).toContain('The self-test passed.');
    expect(readdirSync(empty)).toEqual([]);
    expect((await box.cli(['wrap', '--version'])).stdout).toContain('Claude Code');

    await box.cli(['install'], { reject: true });
    const { session_id: session } = await claude.print('Build the parser');
    expect((await claude.print('/overtime 2h', ['--resume', session])).result).toContain('Resumes at');
    const job = await user.armed();

    user.release('9.0.0');
    await npm('install', ...(await SOURCES[source](user)));
    expect((await box.cli(['--version'])).stdout).toBe('9.0.0');
    await user.finish(job);
    expect((await box.cli(['doctor'])).exitCode).toBe(0);

    await npm('uninstall', 'overtime-ctl');
    expect((await claude.print('Hello')).result).toBe('Mock reply.');
  },
);
