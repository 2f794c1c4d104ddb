import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { night } from './night.ts';

export const MODES = ['on', 'off'];

/** As `night`, with the module installed. `off` is by its setting, after the installation. */
export async function moduleNight(context, mode, options = {}) {
  const world = await night(context, { ...options, env: { OVERTIME_MODULE: '', ...options.env } });
  if (mode === 'off') await world.box.cli(['config', 'set', 'module', 'false'], { reject: true });
  return world;
}

export function breakModule(box) {
  box.write(join(box.claudeDir, 'skills/overtime-ctl/hooks/module.js'), 'throw new Error("Broken");\n');
}

/** The file that names the helper of the one Claude Code that has one. */
export function helperOf(box) {
  const sessions = join(box.state, 'sessions');
  return readdirSync(sessions)
    .map((name) => join(sessions, name, 'module-helper'))
    .find(existsSync);
}

/** Another's module. It spins for ever, once, when the returned file appears, which restarts every module. */
export function plantHangingModule(box) {
  const folder = join(box.claudeDir, 'skills/spinner');
  const [trigger, hung] = [join(box.dir, 'hang'), join(box.dir, 'hung')];
  box.write(join(folder, '.claude-plugin/plugin.json'), '{"name":"spinner"}');
  box.write(join(folder, 'hooks/hooks.json'), '{"modules":["./spin.js"]}');
  box.write(
    join(folder, 'hooks/spin.js'),
    `async function spin($, event, next) {
      if (!(await $.fs.exists('${trigger}')) || (await $.fs.exists('${hung}'))) return next(event);
      await $.fs.write('${hung}', 'yes');
      for (;;);
    }
    export function register(on) {
      on('tool.call', spin);
      on('command.run', { command: 'status' }, spin);
    }`,
  );
  return trigger;
}
