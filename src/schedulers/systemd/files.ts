import { join } from 'node:path';
import { jobFile } from '../../state/paths.ts';
import { listDir, readText } from '../../system/files.ts';
import { configHome, homeDir } from '../../system/folders.ts';
import { quoteArgument, unitNames } from './units.ts';

export function unitFiles(folder: string, id: string): Record<'awake' | 'service' | 'timer' | 'link', string> {
  const { awake, service, timer } = unitNames(id);
  return {
    awake: join(folder, awake),
    service: join(folder, service),
    timer: join(folder, timer),
    link: join(folder, 'timers.target.wants', timer),
  };
}

/** Jobs of this state folder that have a unit in one of the usual places. */
export function installedUnits(): { id: string; folder: string }[] {
  const bases = new Set([configHome(), join(homeDir(), '.config'), process.env.XDG_RUNTIME_DIR || configHome()]);
  return [...bases].flatMap((base) => {
    const folder = join(base, 'systemd/user');
    return listDir(folder).flatMap((name) => {
      const id = /^overtime-(.+?)(-awake)?\.service$/.exec(name)?.[1];
      const ours = id && readText(join(folder, name))?.includes(quoteArgument(jobFile(id, 'job.sh')));
      return ours ? [{ id, folder }] : [];
    });
  });
}
