import { copyFileSync, cpSync, existsSync, readFileSync, realpathSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, vi } from 'vitest';
import which from 'which';
import { bash, inTurn } from '../support/mock-api.ts';
import { need } from '../support/needs.ts';
import { DONE, isRun, night } from '../support/night.ts';
import { ROOT } from '../support/sandbox.ts';
import { OFFLINE_NPMRC } from './npm-cache.mjs';

vi.setConfig({ testTimeout: 400_000 });

/** A machine without overtime, with an offline npm and a git repository of this checkout's source. */
export async function newUser(context) {
  need(context, existsSync(OFFLINE_NPMRC), 'the npm cache that `npm run test:slow` fills');
  const world = await night(context, { homeName: "Zoë's home" });
  const { box, api } = world;
  await box.cli(['uninstall'], { reject: true });
  copyFileSync(OFFLINE_NPMRC, join(box.home, '.npmrc'));
  symlinkSync(realpathSync(which.sync('npm')), join(box.bin, 'npm'));

  const clone = join(box.dir, 'clone');
  const listed = box.git(
    '-c',
    'safe.directory=*',
    '-C',
    ROOT,
    'ls-files',
    '-z',
    '--cached',
    '--others',
    '--exclude-standard',
  );
  for (const path of listed.split('\0').filter((path) => path && existsSync(join(ROOT, path)))) {
    cpSync(join(ROOT, path), join(clone, path), { recursive: true, verbatimSymlinks: true });
  }
  const commit = () => {
    for (const args of [['init'], ['add', '.'], ['commit', '-m', 'Release']]) box.git('-C', clone, ...args);
  };
  commit();

  return {
    ...world,
    clone,
    /** From here on the checkout's own command is not used, since its sweep would mend a broken job. */
    useCommand(path) {
      box.cli = (args, more) => box.run(path, args, more);
    },
    release(version) {
      for (const path of ['package.json', 'plugin/.claude-plugin/plugin.json'].map((name) => join(clone, name))) {
        box.write(path, JSON.stringify({ ...JSON.parse(readFileSync(path, 'utf8')), version }));
      }
      commit();
    },
    /** Starts a waiting job, and sees it commit. */
    async finish({ id }) {
      const work = inTurn(bash('echo hi > made.txt && git add made.txt && git commit -qm "Night work"'), DONE);
      api.answer = (request) => (isRun(request) ? work() : {});
      // Not through `start`, whose sweep would mend a broken job.
      box.write(world.jobFile(id, 'start-now'), '');
      await world.manager.systemctl('start', '--no-block', `overtime-${id}.service`);
      expect(await world.ended(id)).toMatchObject({ state: 'done' });
      expect(box.git('log', '-1', '--format=%s')).toBe('Night work');
    },
  };
}
